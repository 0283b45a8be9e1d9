#include <float.h>
#include <math.h>

// A warp for each row. The block is a multiple of 32.
__global__ void log_sum_exp(const float *in, float *out, int rows, int columns) {
    size_t row = ((size_t)blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (row >= rows)
        return;
    const float *x = in + row * columns;
    int lane = threadIdx.x % 32;

    // TODO: this overflows. Keep a maximum as well, with no second pass over the row.
    float sum = 0;
    for (int c = lane; c < columns; c += 32)
        sum += expf(x[c]);
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, distance);
    if (lane == 0)
        out[row] = logf(sum);
}
