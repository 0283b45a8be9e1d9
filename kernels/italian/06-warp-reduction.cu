// A warp adds up the values of its first `count` lanes, in 32 cells of shared memory. Lane 0 gets the sum.
__device__ int reduce_warp(int *part, int value, unsigned count) {
    unsigned lane = threadIdx.x % 32;
    part[lane] = value;
    for (unsigned d = 16; d > 0; d /= 2) {
        __syncwarp();
        if (lane < d && lane + d < count)
            part[lane] += part[lane + d];
    }
    return part[lane];
}

// The old form trusts the lanes to stay in step. Since Volta it is a race.
__device__ int reduce_warp_old(volatile int *part, int value, unsigned count) {
    unsigned lane = threadIdx.x % 32;
    part[lane] = value;
    for (unsigned d = 16; d > 0; d /= 2)
        if (lane < d && lane + d < count)
            part[lane] += part[lane + d];
    return part[lane];
}

// Any grid will do. The total must start at 0.
template <bool OLD>
__global__ void sum_by_warps(const int *in, int *total, unsigned n) {
    __shared__ int part[32][32], warp_sums[32];
    unsigned t = threadIdx.x, warp = t / 32, warps = (blockDim.x + 31) / 32;

    // Each thread adds up its share of the array.
    int sum = 0;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += (size_t)gridDim.x * blockDim.x)
        sum += in[i];

    // Each warp adds up its threads. The last one may have fewer than 32.
    unsigned lanes = min(32u, blockDim.x - 32 * warp);
    sum = OLD ? reduce_warp_old(part[warp], sum, lanes) : reduce_warp(part[warp], sum, lanes);
    if (t % 32 == 0)
        warp_sums[warp] = sum;
    __syncthreads();

    // The first warp adds up the warps.
    if (warp == 0) {
        sum = t < warps ? warp_sums[t] : 0;
        sum = OLD ? reduce_warp_old(part[0], sum, warps) : reduce_warp(part[0], sum, warps);
        if (t == 0)
            atomicAdd(total, sum);
    }
}
