#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

// The launch is cooperative, its blocks have a multiple of 32 threads, and *total starts as 0.
__global__ void centre(const float *in, float *out, float *total, int n) {
    int first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;

    // TODO: add up the input in *total, and wait until all blocks have done so.

    float mean = *total / n;
    for (int i = first; i < n; i += stride)
        out[i] = in[i] - mean;
}
