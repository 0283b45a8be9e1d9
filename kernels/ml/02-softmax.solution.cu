#include <float.h>
#include <math.h>

// A warp for each row. The block is a multiple of 32.
__global__ void log_sum_exp(const float *in, float *out, int rows, int columns) {
    size_t row = ((size_t)blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (row >= rows)
        return;
    const float *x = in + row * columns;
    int lane = threadIdx.x % 32;

    float top = -FLT_MAX, sum = 0;
    for (int c = lane; c < columns; c += 32) {
        float value = x[c], new_top = fmaxf(top, value);
        sum = sum * expf(top - new_top) + expf(value - new_top);
        top = new_top;
    }

    // The lanes agree on the row's maximum, and then each rescales its sum once.
    float row_top = top;
    for (int distance = 16; distance > 0; distance /= 2)
        row_top = fmaxf(row_top, __shfl_xor_sync(0xffffffff, row_top, distance));
    sum *= expf(top - row_top);
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, distance);
    if (lane == 0)
        out[row] = row_top + logf(sum);
}
