// Adds up one value from each thread of the block, for any block size. Thread 0 gets the sum.
__device__ int block_sum(int value) {
    extern __shared__ int part[];
    unsigned t = threadIdx.x;
    part[t] = value;
    __syncthreads();

    // The upper half of the live values is added onto the lower half. Of an odd number, the middle one waits a round.
    for (unsigned live = blockDim.x; live > 1;) {
        unsigned half = (live + 1) / 2;
        if (t + half < live)
            part[t] += part[t + half];
        __syncthreads();
        live = half;
    }
    return part[0];
}

// Leaves one sum for each block, for another launch or the CPU to finish.
__global__ void sum_blocks(const int *in, int *sums, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    int sum = block_sum(i < n ? in[i] : 0);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

// Each block adds its sum to the total, which must start at 0.
__global__ void sum_atomic(const int *in, int *total, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    int sum = block_sum(i < n ? in[i] : 0);
    if (threadIdx.x == 0)
        atomicAdd(total, sum);
}
