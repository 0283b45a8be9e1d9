// A block for each row. The block is a multiple of 32.
__global__ void norm_backward(const float *in, const float *d_out, const float *gamma, const float *means,
                              const float *rstds, float *d_in, int columns) {
    size_t start = (size_t)blockIdx.x * columns;
    const float *x = in + start, *dy = d_out + start;
    float *dx = d_in + start;
    float mean = means[blockIdx.x], rstd = rstds[blockIdx.x];

    // TODO: this treats the mean and rstd as constants. Add the two terms that come from them.
    for (int c = threadIdx.x; c < columns; c += blockDim.x)
        dx[c] = rstd * dy[c] * gamma[c];
}
