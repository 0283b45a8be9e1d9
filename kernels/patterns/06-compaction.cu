// Each kernel copies the values below `limit` to the front of `out`, and leaves their count in out[n]. The blocks have
// a multiple of 32 threads.

const unsigned ALL_LANES = 0xffffffff;

__device__ unsigned lanes_before() {
    return (1u << threadIdx.x % 32) - 1;
}

// ---- By atomics

__global__ void clear_count(int *out, int n) {
    out[n] = 0;
}

// atomicAdd returns the old count, which is a place that no other thread gets.
__global__ void keep_atomic(const int *in, int *out, int n, int limit) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        int value = in[i];
        if (value < limit)
            out[atomicAdd(&out[n], 1)] = value;
    }
}

// One lane reserves places for its whole warp. All lanes run the same number of rounds, as the ballot requires.
__global__ void keep_aggregated(const int *in, int *out, int n, int limit) {
    for (int first = blockIdx.x * blockDim.x; first < n; first += gridDim.x * blockDim.x) {
        int i = first + threadIdx.x, value = i < n ? in[i] : limit, start = 0;
        unsigned kept = __ballot_sync(ALL_LANES, value < limit);
        if (threadIdx.x % 32 == 0 && kept != 0)
            start = atomicAdd(&out[n], __popc(kept));
        start = __shfl_sync(ALL_LANES, start, 0);
        if (value < limit)
            out[start + __popc(kept & lanes_before())] = value;
    }
}

// ---- By a scan, in three launches

// The inclusive scan of a warp's 32 values, as in the lesson "Scan in a block".
__device__ int warp_scan(int sum) {
    for (int stride = 1; stride < 32; stride *= 2) {
        int left = __shfl_up_sync(ALL_LANES, sum, stride);
        if (threadIdx.x % 32 >= stride)
            sum += left;
    }
    return sum;
}

// Takes the count of this warp. Returns the count of the earlier warps, and sets block_count to that of all warps.
__device__ int join_warps(int warp_count, int &block_count) {
    __shared__ int counts[32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    if (lane == 0)
        counts[warp] = warp_count;
    __syncthreads();
    int sum = warp_scan(lane < blockDim.x / 32 ? counts[lane] : 0);
    block_count = __shfl_sync(ALL_LANES, sum, 31);
    return __shfl_sync(ALL_LANES, sum, warp) - warp_count;
}

__global__ void count_tiles(const int *in, int *counts, int n, int limit) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, count = __syncthreads_count(i < n && in[i] < limit);
    if (threadIdx.x == 0)
        counts[blockIdx.x] = count;
}

// One block turns the tiles' counts into their exclusive scan.
__global__ void scan_counts(int *counts, int tiles, int *out, int n) {
    int before = 0;
    for (int first = 0; first < tiles; first += blockDim.x) {
        int i = first + threadIdx.x, own = i < tiles ? counts[i] : 0, sum = warp_scan(own), total = 0;
        sum += join_warps(__shfl_sync(ALL_LANES, sum, 31), total);
        if (i < tiles)
            counts[i] = before + sum - own;
        before += total;
        __syncthreads(); // the next round uses the same shared memory
    }
    if (threadIdx.x == 0)
        out[n] = before;
}

// A value's place is the number of kept ones before it: in earlier tiles, in earlier warps and in earlier lanes.
__global__ void scatter_tiles(const int *in, const int *starts, int *out, int n, int limit) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, value = i < n ? in[i] : limit, total = 0;
    unsigned kept = __ballot_sync(ALL_LANES, value < limit);
    int place = starts[blockIdx.x] + join_warps(__popc(kept), total) + __popc(kept & lanes_before());
    if (value < limit)
        out[place] = value;
}

// ---- By a scan with decoupled look-back, in one launch

typedef unsigned long long Status; // a state in the upper half, and a count in the lower
enum { EMPTY, SUM, PREFIX };

// A whole warp calls this. It publishes this tile's count, and returns the count of all earlier tiles.
__device__ int look_back(volatile Status *status, int tile, int count) {
    int lane = threadIdx.x % 32, before = 0;
    if (lane == 0)
        status[tile] = (Status)SUM << 32 | count;
    unsigned prefixes = 0;
    for (int earlier = tile - 1 - lane; prefixes == 0; earlier -= 32) {
        Status word = earlier >= 0 ? status[earlier] : (Status)PREFIX << 32;
        while (word >> 32 == EMPTY)
            word = status[earlier];
        prefixes = __ballot_sync(ALL_LANES, word >> 32 == PREFIX);
        if (prefixes == 0 || lane < __ffs(prefixes))
            before += (int)word;
    }
    before = __shfl_sync(ALL_LANES, warp_scan(before), 31);
    if (lane == 0)
        status[tile] = (Status)PREFIX << 32 | (before + count);
    return before;
}

// A warp takes ITEMS rows of 32 values, which stay in registers until their places are known. A block takes its tile's
// number from the counter status[0]. __launch_bounds__(1024) limits a thread to 64 registers, so two blocks of 512 fit
// on an SM.
template <int ITEMS>
__global__ void __launch_bounds__(1024) keep_tuned(const int *in, int *out, Status *status, int n, int limit) {
    __shared__ int tile, tile_start;
    if (threadIdx.x == 0)
        tile = atomicAdd(status, 1);
    __syncthreads();
    int first = (tile * blockDim.x + threadIdx.x / 32 * 32) * ITEMS + threadIdx.x % 32, left = n - first;

    int values[ITEMS], own = 0, total = 0;
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        values[k] = 32 * k < left ? in[first + 32 * k] : limit;
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        own += values[k] < limit;
    int place = join_warps(__shfl_sync(ALL_LANES, warp_scan(own), 31), total);

    if (threadIdx.x < 32) {
        int before = look_back(status + 1, tile, total);
        if (threadIdx.x == 0)
            tile_start = before;
        if (threadIdx.x == 0 && tile == gridDim.x - 1)
            out[n] = before + total;
    }
    __syncthreads();

    // The kept values of a row go to neighbouring places, so the stores coalesce.
    place += tile_start;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        unsigned kept = __ballot_sync(ALL_LANES, values[k] < limit);
        if (values[k] < limit)
            out[place + __popc(kept & lanes_before())] = values[k];
        place += __popc(kept);
    }
}
