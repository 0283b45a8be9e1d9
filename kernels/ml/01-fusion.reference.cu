#include <math.h>

__global__ void layer_reference(const float *x, const float *bias, const float *residual, float *out, unsigned n,
                                unsigned columns) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float v = x[i] + bias[i % columns];
        out[i] = v * normcdff(v) + residual[i];
    }
}

__global__ void swiglu_reference(const float *gate, const float *up, float *out, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = gate[i] * up[i] / (1.0f + expf(-gate[i]));
}
