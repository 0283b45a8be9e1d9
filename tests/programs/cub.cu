// CUB's device-wide reduce, scan and radix sort, each large enough for several blocks.
#include <cstdio>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <vector>
const int N = 12000;
template <class Algorithm>
static void run(const char *title, const unsigned *result, int count, Algorithm algorithm) {
    void *scratch = nullptr;
    size_t bytes = 0;
    algorithm(scratch, bytes);
    cudaMalloc(&scratch, bytes);
    cudaError_t status = algorithm(scratch, bytes);
    std::vector<unsigned> host(count);
    cudaMemcpy(host.data(), result, count * sizeof(unsigned), cudaMemcpyDeviceToHost);
    cudaFree(scratch);
    unsigned hash = 0;
    for (unsigned value : host)
        hash = hash * 31 + value;
    printf("%s: %s, first %u, last %u, hash %08x\n", title, cudaGetErrorName(status), host.front(), host.back(), hash);
}
__global__ void fill(unsigned *keys, unsigned *index) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < N) {
        keys[i] = (i + 1) * 2654435761u >> 16;
        index[i] = i;
    }
}
int main() {
    unsigned *keys, *index, *out, *order;
    for (unsigned **array : {&keys, &index, &out, &order})
        cudaMalloc(array, N * sizeof(unsigned));
    fill<<<(N + 255) / 256, 256>>>(keys, index);
    run("sum", out, 1, [&](void *s, size_t &b) { return cub::DeviceReduce::Sum(s, b, keys, out, N); });
    run("max", out, 1, [&](void *s, size_t &b) { return cub::DeviceReduce::Max(s, b, keys, out, N); });
    run("scan", out, N, [&](void *s, size_t &b) { return cub::DeviceScan::ExclusiveSum(s, b, keys, out, N); });
    run("small sort", out, 500,
        [&](void *s, size_t &b) { return cub::DeviceRadixSort::SortKeys(s, b, keys, out, 500); });
    run("sort pairs", order, N,
        [&](void *s, size_t &b) { return cub::DeviceRadixSort::SortPairs(s, b, keys, out, index, order, N, 0, 16); });
}
