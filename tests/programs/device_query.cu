// Device properties, attributes, limits, flags, function attributes and occupancy that all current GPUs share.
#include <cstdio>
#include <cuda_profiler_api.h>
__global__ void __launch_bounds__(256) reverse(int *data) {
    __shared__ int tile[256];
    tile[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = tile[255 - threadIdx.x];
}
static int attribute(cudaDeviceAttr which) {
    int value = -1;
    cudaDeviceGetAttribute(&value, which, 0);
    return value;
}
int main() {
    printf("set flags: %s\n", cudaGetErrorName(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync)));
    int count = 0, device = -1, version = 0;
    cudaGetDeviceCount(&count);
    cudaSetDevice(0);
    cudaGetDevice(&device);
    cudaRuntimeGetVersion(&version);
    printf("has a device %d, current %d, runtime matches headers %d\n", count > 0, device,
           version / 1000 == CUDART_VERSION / 1000);
    unsigned flags = 0;
    cudaGetDeviceFlags(&flags);
    printf("schedule %u\n", flags & cudaDeviceScheduleMask);
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    printf("warp %d, threads per block %d, registers per block %d\n", p.warpSize, p.maxThreadsPerBlock, p.regsPerBlock);
    printf("block %d x %d x %d\n", p.maxThreadsDim[0], p.maxThreadsDim[1], p.maxThreadsDim[2]);
    printf("grid %d x %d x %d\n", p.maxGridSize[0], p.maxGridSize[1], p.maxGridSize[2]);
    printf("shared %zu, constant %zu, unified %d, maps host %d\n", p.sharedMemPerBlock, p.totalConstMem,
           p.unifiedAddressing, p.canMapHostMemory);
    printf("attributes agree: %d %d %d\n", attribute(cudaDevAttrWarpSize) == p.warpSize,
           attribute(cudaDevAttrMultiProcessorCount) == p.multiProcessorCount,
           attribute(cudaDevAttrComputeCapabilityMajor) == p.major);
    size_t available = 0, total = 0, limit = 0;
    cudaMemGetInfo(&available, &total);
    printf("memory is plausible %d\n", available > 0 && available <= total);
    cudaDeviceSetLimit(cudaLimitStackSize, 4096);
    cudaDeviceGetLimit(&limit, cudaLimitStackSize);
    printf("stack %zu\n", limit);
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20);
    cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize);
    printf("heap %zu\n", limit);
    cudaFuncAttributes f;
    cudaFuncGetAttributes(&f, reverse);
    printf("kernel: shared %zu, local %zu, threads %d, uses registers %d\n", f.sharedSizeBytes, f.localSizeBytes,
           f.maxThreadsPerBlock, f.numRegs > 0);
    int blocks = 0, grid = 0, block = 0;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 256, 0);
    printf("full occupancy %d\n", blocks * 256 == p.maxThreadsPerMultiProcessor);
    cudaOccupancyMaxPotentialBlockSize(&grid, &block, reverse);
    printf("suggested block %d, grid fills the device %d\n", block, grid == blocks * p.multiProcessorCount);
    printf("cache preference: %s\n", cudaGetErrorName(cudaFuncSetCacheConfig(reverse, cudaFuncCachePreferShared)));
    printf("profiler start: %s\n", cudaGetErrorName(cudaProfilerStart()));
    printf("profiler stop: %s\n", cudaGetErrorName(cudaProfilerStop()));
    printf("reset: %s\n", cudaGetErrorName(cudaDeviceReset()));
}
