#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>

constexpr int THREADS = 256, ITEMS = 16, TILE = THREADS * ITEMS;

// The plan of cub::DeviceReduce::Sum, made of CUB's own parts. A few blocks each add up many tiles and leave one sum.
// A second launch, of one block, adds up those.
extern "C" __global__ void __launch_bounds__(THREADS) sum_cub(const float *in, float *sums, size_t n) {
    using BlockReduce = cub::BlockReduce<float, THREADS>;
    __shared__ BlockReduce::TempStorage storage;

    float own[ITEMS] = {};
    for (size_t start = (size_t)blockIdx.x * TILE; start < n; start += (size_t)gridDim.x * TILE) {
        float items[ITEMS];
        if (n - start >= TILE)
            cub::LoadDirectStriped<THREADS>(threadIdx.x, in + start, items);
        else
            cub::LoadDirectStriped<THREADS>(threadIdx.x, in + start, items, (int)(n - start), 0.0f);
        for (int k = 0; k < ITEMS; k++)
            own[k] += items[k];
    }
    float sum = BlockReduce(storage).Sum(own);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}
