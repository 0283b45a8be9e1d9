#include <math.h>

__device__ float silu(float x) {
    return x / (1.0f + expf(-x));
}

// The grid has a thread for every four elements.
__global__ void swiglu(const float *gate, const float *up, float *out, unsigned n) {
    unsigned first = 4 * (blockIdx.x * blockDim.x + threadIdx.x);

    // TODO: the first loop stores what the second loads again. Fuse them, and move 16 bytes at a time.
    for (unsigned i = first; i < min(first + 4, n); i++)
        out[i] = silu(gate[i]);
    for (unsigned i = first; i < min(first + 4, n); i++)
        out[i] *= up[i];
}
