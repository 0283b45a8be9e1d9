#include <math.h>

// A block of one warp has a row.
__device__ double row_mean(double sum, int columns) {
    for (int distance = 1; distance < 32; distance *= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    return sum / columns;
}

__global__ void norm_reference(const float *in, const float *gamma, const float *beta, float *out, int columns,
                               int rms) {
    size_t start = (size_t)blockIdx.x * columns;
    double sum = 0, squares = 0;
    for (int c = threadIdx.x; c < columns; c += 32)
        sum += in[start + c];
    double mean = rms ? 0 : row_mean(sum, columns);
    for (int c = threadIdx.x; c < columns; c += 32)
        squares += (in[start + c] - mean) * (in[start + c] - mean);
    double rstd = 1 / sqrt(row_mean(squares, columns) + 1e-5);
    for (int c = threadIdx.x; c < columns; c += 32)
        out[start + c] = (in[start + c] - mean) * rstd * gamma[c] + (rms ? 0 : beta[c]);
}

__global__ void backward_reference(const float *in, const float *d_out, const float *gamma, const float *means,
                                   const float *rstds, float *d_in, int columns) {
    size_t start = (size_t)blockIdx.x * columns;
    double mean = means[blockIdx.x], rstd = rstds[blockIdx.x], a = 0, b = 0;
    for (int c = threadIdx.x; c < columns; c += 32) {
        a += (double)d_out[start + c] * gamma[c];
        b += (double)d_out[start + c] * gamma[c] * (in[start + c] - mean) * rstd;
    }
    a = row_mean(a, columns);
    b = row_mean(b, columns);
    for (int c = threadIdx.x; c < columns; c += 32)
        d_in[start + c] = rstd * ((double)d_out[start + c] * gamma[c] - a - (in[start + c] - mean) * rstd * b);
}
