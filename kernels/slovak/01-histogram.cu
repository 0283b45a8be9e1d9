// Wrong on purpose: threads that read the same count all write back that count plus one.
__global__ void count_unprotected(const int *values, unsigned *counts, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        counts[values[i]] += 1;
}

// Right, and slow: every thread of the grid queues at the same few addresses.
__global__ void count_global(const int *values, unsigned *counts, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&counts[values[i]], 1);
}

// Each block counts into a histogram of its own, and adds that to the result at the end.
__global__ void count_shared(const int *values, unsigned *counts, size_t n, int bins) {
    extern __shared__ unsigned own[];
    for (int bin = threadIdx.x; bin < bins; bin += blockDim.x)
        own[bin] = 0;
    __syncthreads();

    size_t stride = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        atomicAdd(&own[values[i]], 1);
    __syncthreads();

    for (int bin = threadIdx.x; bin < bins; bin += blockDim.x)
        atomicAdd(&counts[bin], own[bin]);
}
