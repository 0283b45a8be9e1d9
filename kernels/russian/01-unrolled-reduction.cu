// Each thread adds up pairs of elements, a block apart, until the grid has covered them all.
__device__ int thread_sum(const int *in, unsigned n, unsigned block) {
    int sum = 0;
    for (size_t i = (size_t)blockIdx.x * 2 * block + threadIdx.x; i < n; i += (size_t)gridDim.x * 2 * block) {
        sum += in[i];
        if (i + block < n)
            sum += in[i + block];
    }
    return sum;
}

// The block's size is known only at run time, so the tree is a loop.
__global__ void sum_looped(const int *in, int *total, unsigned n) {
    extern __shared__ int part[];
    unsigned t = threadIdx.x;
    part[t] = thread_sum(in, n, blockDim.x);
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (t < half)
            part[t] += part[t + half];
        __syncthreads();
    }
    if (t == 0)
        atomicAdd(total, part[0]);
}

__device__ void reduce_step(int *part, unsigned t, unsigned half) {
    if (t < half)
        part[t] += part[t + half];
    __syncthreads();
}

// Leaves 64 sums. The compiler decides each of these tests, and none reaches the PTX.
template <unsigned BLOCK>
__device__ void reduce_to_64(int *part, unsigned t) {
    static_assert(BLOCK >= 64 && (BLOCK & (BLOCK - 1)) == 0, "the block must be a power of two, from 64 up");
    if (BLOCK >= 1024)
        reduce_step(part, t, 512);
    if (BLOCK >= 512)
        reduce_step(part, t, 256);
    if (BLOCK >= 256)
        reduce_step(part, t, 128);
    if (BLOCK >= 128)
        reduce_step(part, t, 64);
}

// The second bug: this trusts the lanes of a warp to run in step.
__device__ void reduce_last_warp(volatile int *part, unsigned t) {
#pragma unroll
    for (int half = 32; half > 0; half /= 2)
        part[t] += part[t + half];
}

// The classic form, with both of its bugs.
template <unsigned BLOCK>
__global__ void sum_classic(const int *in, int *total, unsigned n) {
    __shared__ int part[BLOCK];
    unsigned t = threadIdx.x;
    int sum = 0;
    for (size_t i = (size_t)blockIdx.x * 2 * BLOCK + t; i < n; i += (size_t)gridDim.x * 2 * BLOCK)
        sum += in[i] + in[i + BLOCK]; // the first bug: only i was tested
    part[t] = sum;
    __syncthreads();
    reduce_to_64<BLOCK>(part, t);
    if (t < 32)
        reduce_last_warp(part, t);
    if (t == 0)
        atomicAdd(total, part[0]);
}

// The first bug is fixed.
template <unsigned BLOCK>
__global__ void sum_bounded(const int *in, int *total, unsigned n) {
    __shared__ int part[BLOCK];
    unsigned t = threadIdx.x;
    part[t] = thread_sum(in, n, BLOCK);
    __syncthreads();
    reduce_to_64<BLOCK>(part, t);
    if (t < 32)
        reduce_last_warp(part, t);
    if (t == 0)
        atomicAdd(total, part[0]);
}

// Both are fixed: the last warp passes its sums by shuffles.
template <unsigned BLOCK>
__global__ void sum_unrolled(const int *in, int *total, unsigned n) {
    __shared__ int part[BLOCK];
    unsigned t = threadIdx.x;
    part[t] = thread_sum(in, n, BLOCK);
    __syncthreads();
    reduce_to_64<BLOCK>(part, t);
    if (t < 32) {
        int sum = part[t] + part[t + 32];
#pragma unroll
        for (int half = 16; half > 0; half /= 2)
            sum += __shfl_down_sync(0xffffffff, sum, half);
        if (t == 0)
            atomicAdd(total, sum);
    }
}
