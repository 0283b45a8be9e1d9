#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

// The launch is cooperative, its blocks have a multiple of 32 threads, and *total starts as 0.
__global__ void centre(const float *in, float *out, float *total, int n) {
    int first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;

    float own = 0;
    for (int i = first; i < n; i += stride)
        own += in[i];
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    float sum = cg::reduce(warp, own, cg::plus<float>());
    if (warp.thread_rank() == 0)
        atomicAdd(total, sum);
    cg::this_grid().sync();

    float mean = *total / n;
    for (int i = first; i < n; i += stride)
        out[i] = in[i] - mean;
}
