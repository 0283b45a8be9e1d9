// Each block scans its own piece of blockDim.x elements. A thread past the end uses 0.

const unsigned ALL_LANES = 0xffffffff;

__device__ int load(const int *in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    return i < n ? in[i] : 0;
}

// The exclusive sum is the inclusive one without the thread's own value.
__device__ void store(int *out, int n, int sum, int own, int exclusive) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = exclusive ? sum - own : sum;
}

// Wrong: a thread reads a cell that another thread changes in the same round.
__global__ void scan_one_barrier(const int *in, int *out, int n, int exclusive) {
    extern __shared__ int sums[];
    int t = threadIdx.x, own = load(in, n);
    sums[t] = own;
    for (int stride = 1; stride < blockDim.x; stride *= 2) {
        __syncthreads();
        if (t >= stride)
            sums[t] += sums[t - stride];
    }
    store(out, n, sums[t], own, exclusive);
}

// After the round with stride s, a thread has the sum of the 2s elements that end at its own.
__global__ void scan_kogge_stone(const int *in, int *out, int n, int exclusive) {
    extern __shared__ int sums[];
    int t = threadIdx.x, own = load(in, n), sum = own;
    for (int stride = 1; stride < blockDim.x; stride *= 2) {
        sums[t] = sum;
        __syncthreads(); // all have written before any reads
        if (t >= stride)
            sum += sums[t - stride];
        __syncthreads(); // all have read before any writes again
    }
    store(out, n, sum, own, exclusive);
}

// No cell is both read and written in one round, so a round has one barrier. The lowest threads do the additions, so
// whole warps are idle together.
__global__ void scan_brent_kung(const int *in, int *out, int n, int exclusive) {
    extern __shared__ int sums[];
    int t = threadIdx.x, own = load(in, n), stride = 1;
    sums[t] = own;

    // Up: a reduction tree, which leaves the sums of 2, 4, 8... elements in the last cell of each group.
    for (; 2 * stride <= blockDim.x; stride *= 2) {
        __syncthreads();
        int right = (t + 1) * 2 * stride - 1;
        if (right < blockDim.x)
            sums[right] += sums[right - stride];
    }
    // Down: each finished cell completes the cell that is `stride` places to its right.
    for (stride /= 2; stride > 0; stride /= 2) {
        __syncthreads();
        int finished = (t + 1) * 2 * stride - 1;
        if (finished + stride < blockDim.x)
            sums[finished + stride] += sums[finished];
    }
    __syncthreads();
    store(out, n, sums[t], own, exclusive);
}

// Kogge-Stone among 32 lanes. A shuffle reads all lanes' old values at once, so it needs no barrier.
__device__ int warp_scan(int sum) {
    for (int stride = 1; stride < 32; stride *= 2) {
        int left = __shfl_up_sync(ALL_LANES, sum, stride);
        if (threadIdx.x % 32 >= stride)
            sum += left;
    }
    return sum;
}

__global__ void scan_shuffles(const int *in, int *out, int n, int exclusive) {
    __shared__ int totals[32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, own = load(in, n);

    int sum = warp_scan(own);
    if (lane == 31)
        totals[warp] = sum;
    __syncthreads();

    // One warp scans the warps' totals.
    if (warp == 0)
        totals[lane] = warp_scan(lane < blockDim.x / 32 ? totals[lane] : 0);
    __syncthreads();

    if (warp > 0)
        sum += totals[warp - 1];
    store(out, n, sum, own, exclusive);
}
