__device__ float2 warp_sums(float2 sums) {
    for (int distance = 16; distance > 0; distance /= 2) {
        sums.x += __shfl_xor_sync(0xffffffff, sums.x, distance);
        sums.y += __shfl_xor_sync(0xffffffff, sums.y, distance);
    }
    return sums;
}

// A block for each row. The block is a multiple of 32.
__global__ void norm_backward(const float *in, const float *d_out, const float *gamma, const float *means,
                              const float *rstds, float *d_in, int columns) {
    size_t start = (size_t)blockIdx.x * columns;
    const float *x = in + start, *dy = d_out + start;
    float *dx = d_in + start;
    float mean = means[blockIdx.x], rstd = rstds[blockIdx.x];

    float2 sums = {0, 0};
    for (int c = threadIdx.x; c < columns; c += blockDim.x) {
        float g = dy[c] * gamma[c];
        sums.x += g;
        sums.y += g * (x[c] - mean) * rstd;
    }

    // The two sums are reduced together, and share one barrier.
    __shared__ float2 of_warp[32];
    unsigned lane = threadIdx.x % 32;
    sums = warp_sums(sums);
    if (lane == 0)
        of_warp[threadIdx.x / 32] = sums;
    __syncthreads();
    sums = warp_sums(lane < blockDim.x / 32 ? of_warp[lane] : make_float2(0, 0));

    float a = sums.x / columns, b = sums.y / columns;
    for (int c = threadIdx.x; c < columns; c += blockDim.x)
        dx[c] = rstd * (dy[c] * gamma[c] - a - (x[c] - mean) * rstd * b);
}
