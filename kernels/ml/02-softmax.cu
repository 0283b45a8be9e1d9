#include <math.h>

const unsigned ALL_LANES = 0xffffffff;

// The formula as it is written, with a thread for each row.
__global__ void softmax_naive(const float *in, float *out, int rows, int columns) {
    size_t row = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    const float *x = in + row * columns;
    float *y = out + row * columns;

    float sum = 0;
    for (int c = 0; c < columns; c++)
        sum += expf(x[c]);
    for (int c = 0; c < columns; c++) {
        float power = expf(x[c]);
        y[c] = power / sum;
    }
}

// With the maximum subtracted, no exponential is above 1, and one of them is exactly 1.
__global__ void softmax_safe(const float *in, float *out, int rows, int columns) {
    size_t row = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    const float *x = in + row * columns;
    float *y = out + row * columns;

    float top = -INFINITY, sum = 0;
    for (int c = 0; c < columns; c++)
        top = fmaxf(top, x[c]);
    for (int c = 0; c < columns; c++)
        sum += expf(x[c] - top);
    for (int c = 0; c < columns; c++)
        y[c] = expf(x[c] - top) / sum;
}

// Lanes exchange values in pairs, so after five rounds every lane has the result.
__device__ float warp_max(float value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value = fmaxf(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
}

__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

// A warp for each row: the same three passes, but neighbouring lanes read neighbouring elements.
__global__ void softmax_warp(const float *in, float *out, int rows, int columns) {
    size_t row = ((size_t)blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (row >= rows)
        return;
    const float *x = in + row * columns;
    float *y = out + row * columns;
    int lane = threadIdx.x % 32;

    float top = -INFINITY, sum = 0;
    for (int c = lane; c < columns; c += 32)
        top = fmaxf(top, x[c]);
    top = warp_max(top);
    for (int c = lane; c < columns; c += 32)
        sum += expf(x[c] - top);
    float scale = 1 / warp_sum(sum);
    for (int c = lane; c < columns; c += 32)
        y[c] = expf(x[c] - top) * scale;
}
