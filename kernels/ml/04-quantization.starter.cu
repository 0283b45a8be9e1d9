// A warp for each row. A row has columns / 8 words, and `columns` is a multiple of 16.
__global__ void product_4bit(const unsigned *weights, const float *scales, const signed char *x, float *y, int rows,
                             int columns) {
    size_t row = ((size_t)blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (row >= rows)
        return;
    int lane = threadIdx.x % 32, words = columns / 8;

    int sum = 0;
    for (int w = lane; w < words; w += 32) {
        unsigned word = weights[row * words + w];
        // TODO: this unpacks and multiplies one weight at a time. Take four at a time.
        for (int k = 0; k < 4; k++) {
            int low = word >> 8 * k & 15, high = word >> (8 * k + 4) & 15;
            sum += (low - 8) * x[8 * w + k] + (high - 8) * x[8 * w + 4 + k];
        }
    }

    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, distance);
    if (lane == 0)
        y[row] = sum * scales[row];
}
