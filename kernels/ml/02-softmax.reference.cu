#include <math.h>

// A block of one warp has a row. Every lane gets the row's maximum, and the sum of exp(x - maximum).
__device__ double sum_of_powers(const float *x, int columns, float &top) {
    top = x[0];
    for (int c = threadIdx.x; c < columns; c += 32)
        top = fmaxf(top, x[c]);
    for (int distance = 1; distance < 32; distance *= 2)
        top = fmaxf(top, __shfl_xor_sync(~0u, top, distance));
    double sum = 0;
    for (int c = threadIdx.x; c < columns; c += 32)
        sum += expf(x[c] - top);
    for (int distance = 1; distance < 32; distance *= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    return sum;
}

__global__ void softmax_reference(const float *in, float *out, int columns) {
    size_t start = (size_t)blockIdx.x * columns;
    float top;
    double sum = sum_of_powers(in + start, columns, top);
    for (int c = threadIdx.x; c < columns; c += 32)
        out[start + c] = expf(in[start + c] - top) / sum;
}

__global__ void log_sum_exp_reference(const float *in, float *out, int columns) {
    float top;
    double sum = sum_of_powers(in + (size_t)blockIdx.x * columns, columns, top);
    if (threadIdx.x == 0)
        out[blockIdx.x] = top + log(sum);
}
