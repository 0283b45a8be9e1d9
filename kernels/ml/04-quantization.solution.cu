// A warp for each row. A row has columns / 8 words, and `columns` is a multiple of 16.
__global__ void product_4bit(const unsigned *weights, const float *scales, const signed char *x, float *y, int rows,
                             int columns) {
    size_t row = ((size_t)blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (row >= rows)
        return;
    int lane = threadIdx.x % 32, words = columns / 8;

    // The sum of (q - 8) * x is the sum of q * x, minus 8 times the sum of x.
    int sum = 0, sum_of_x = 0;
    for (int w = lane; w < words; w += 32) {
        unsigned word = weights[row * words + w];
        int low = word & 0x0f0f0f0f, high = word >> 4 & 0x0f0f0f0f;
        int2 v = ((const int2 *)x)[w];
        sum = __dp4a(low, v.x, __dp4a(high, v.y, sum));
        sum_of_x = __dp4a(0x01010101, v.x, __dp4a(0x01010101, v.y, sum_of_x));
    }
    sum -= 8 * sum_of_x;

    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, distance);
    if (lane == 0)
        y[row] = sum * scales[row];
}
