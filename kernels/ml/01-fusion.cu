#include <math.h>

// GELU is nearly x for a large positive x, and nearly 0 for a large negative one.
__device__ float gelu(float x) {
    return 0.5f * x * (1.0f + erff(x * 0.70710678f));
}

// Three operations, as a framework runs them: each reads its inputs from memory and writes its result there.
__global__ void add_bias(const float *x, const float *bias, float *out, unsigned n, unsigned columns) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = x[i] + bias[i % columns];
}

__global__ void activate(const float *x, float *out, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = gelu(x[i]);
}

__global__ void add_residual(const float *x, const float *residual, float *out, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = x[i] + residual[i];
}

// The same arithmetic in one kernel. The two values in between stay in registers.
__global__ void fused(const float *x, const float *bias, const float *residual, float *out, unsigned n,
                      unsigned columns) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = gelu(x[i] + bias[i % columns]) + residual[i];
}

// Each thread has four neighbouring elements, and loads or stores them with one instruction.
__global__ void fused_vector(const float *x, const float *bias, const float *residual, float *out, unsigned n,
                             unsigned columns) {
    unsigned first = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (first >= n)
        return;

    // With other widths the four biases may be misaligned, or belong to two rows.
    if (columns % 4 != 0) {
        for (unsigned i = first; i < min(first + 4, n); i++)
            out[i] = gelu(x[i] + bias[i % columns]) + residual[i];
        return;
    }

    float4 v = *(const float4 *)&x[first];
    float4 b = *(const float4 *)&bias[first % columns];
    float4 r = *(const float4 *)&residual[first];
    *(float4 *)&out[first] =
        make_float4(gelu(v.x + b.x) + r.x, gelu(v.y + b.y) + r.y, gelu(v.z + b.z) + r.z, gelu(v.w + b.w) + r.w);
}
