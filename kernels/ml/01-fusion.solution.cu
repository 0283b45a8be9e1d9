#include <math.h>

__device__ float silu(float x) {
    return x / (1.0f + expf(-x));
}

// The grid has a thread for every four elements.
__global__ void swiglu(const float *gate, const float *up, float *out, unsigned n) {
    unsigned first = 4 * (blockIdx.x * blockDim.x + threadIdx.x);

    if (first + 4 <= n) {
        float4 g = *(const float4 *)&gate[first];
        float4 u = *(const float4 *)&up[first];
        *(float4 *)&out[first] = make_float4(silu(g.x) * u.x, silu(g.y) * u.y, silu(g.z) * u.z, silu(g.w) * u.w);
    } else {
        // At most one thread has anything to do here: the last one to three elements.
        for (unsigned i = first; i < n; i++)
            out[i] = silu(gate[i]) * up[i];
    }
}
