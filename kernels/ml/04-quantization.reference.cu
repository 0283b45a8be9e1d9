// A block of one warp has a row.
__global__ void product_4bit_reference(const unsigned char *weights, const float *scales, const signed char *x,
                                       float *y, int columns) {
    int sum = 0;
    for (int c = threadIdx.x; c < columns; c += 32) {
        int both = weights[(size_t)blockIdx.x * (columns / 2) + c / 8 * 4 + c % 4];
        sum += ((c % 8 < 4 ? both % 16 : both / 16) - 8) * x[c];
    }
    for (int distance = 1; distance < 32; distance *= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    if (threadIdx.x == 0)
        y[blockIdx.x] = (double)sum * scales[blockIdx.x];
}
