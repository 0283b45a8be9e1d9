// Inclusive sums of a whole array. The blocks have a multiple of 32 threads.

const unsigned ALL_LANES = 0xffffffff;

// The inclusive scan of a warp's 32 values, as in the lesson "Scan in a block".
__device__ int warp_scan(int sum) {
    for (int stride = 1; stride < 32; stride *= 2) {
        int left = __shfl_up_sync(ALL_LANES, sum, stride);
        if (threadIdx.x % 32 >= stride)
            sum += left;
    }
    return sum;
}

// Takes the total of this warp. Returns the total of the earlier warps, and sets block_total to that of all warps.
__device__ int join_warps(int warp_total, int &block_total) {
    __shared__ int totals[32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    if (lane == 0)
        totals[warp] = warp_total;
    __syncthreads();
    int sum = warp_scan(lane < blockDim.x / 32 ? totals[lane] : 0);
    block_total = __shfl_sync(ALL_LANES, sum, 31);
    return __shfl_sync(ALL_LANES, sum, warp) - warp_total;
}

__device__ int block_scan(int value, int &block_total) {
    int sum = warp_scan(value);
    return sum + join_warps(__shfl_sync(ALL_LANES, sum, 31), block_total);
}

// ---- Three launches

__global__ void sum_tiles(const int *in, int *sums, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, total = 0;
    block_scan(i < n ? in[i] : 0, total);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = total;
}

// One block turns the tiles' sums into their exclusive scan.
__global__ void scan_sums(int *sums, int count) {
    for (int first = 0, before = 0; first < count; first += blockDim.x) {
        int i = first + threadIdx.x, own = i < count ? sums[i] : 0, total = 0;
        int sum = block_scan(own, total);
        if (i < count)
            sums[i] = before + sum - own;
        before += total;
        __syncthreads(); // the next round uses the same shared memory
    }
}

__global__ void scan_tiles(const int *in, const int *before, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, total = 0;
    int sum = block_scan(i < n ? in[i] : 0, total);
    if (i < n)
        out[i] = before[blockIdx.x] + sum;
}

// ---- One launch, in which each block waits for the one before

// Blocks get their tiles in the order in which they start. So a block waits only for blocks that are already running.
template <class Counter>
__device__ int take_tile(Counter *next_tile) {
    __shared__ int tile;
    if (threadIdx.x == 0)
        tile = atomicAdd(next_tile, 1);
    __syncthreads();
    return tile;
}

// Gives thread 0's value to the whole block.
__device__ int broadcast(int value) {
    __shared__ int box;
    if (threadIdx.x == 0)
        box = value;
    __syncthreads();
    return box;
}

// ready[0] is the counter for take_tile. ready[tile + 1] says that prefixes[tile] holds the sum up to that tile's end.
__global__ void scan_chained(const int *in, int *out, int *prefixes, int *ready, int n) {
    int tile = take_tile(ready), i = tile * blockDim.x + threadIdx.x, total = 0, before = 0;
    int sum = block_scan(i < n ? in[i] : 0, total);
    if (threadIdx.x == 0) {
        if (tile > 0) {
            while (*(volatile int *)&ready[tile] == 0) {
            }
            __threadfence(); // acquire: the load below stays after the flag's
            before = prefixes[tile - 1];
        }
        prefixes[tile] = before + total;
        __threadfence(); // release: the store above is visible before the flag is
        *(volatile int *)&ready[tile + 1] = 1;
    }
    before = broadcast(before);
    if (i < n)
        out[i] = before + sum;
}

// ---- One launch, with decoupled look-back

// A tile's state is in the upper half of one word, and its value in the lower. They arrive together, with no fence.
typedef unsigned long long Status;
enum { EMPTY, SUM, PREFIX }; // the value is nothing yet, the tile's own sum, or the sum of all up to its end

__device__ void publish(volatile Status *status, int state, int value) {
    *status = (Status)state << 32 | (unsigned)value;
}

__device__ Status wait_for(volatile Status *status) {
    Status word = *status;
    while (word >> 32 == EMPTY)
        word = *status;
    return word;
}

// status[0] is the counter for take_tile, and status[tile + 1] is the word of that tile.
__global__ void scan_look_back(const int *in, int *out, Status *status, int n) {
    int tile = take_tile(status++), i = tile * blockDim.x + threadIdx.x, total = 0, before = 0;
    int sum = block_scan(i < n ? in[i] : 0, total);
    if (threadIdx.x == 0) {
        publish(&status[tile], SUM, total); // before any wait, so that later tiles need not wait for this one's prefix
        for (int earlier = tile - 1; earlier >= 0; earlier--) {
            Status word = wait_for(&status[earlier]);
            before += (int)word;
            if (word >> 32 == PREFIX)
                break;
        }
        publish(&status[tile], PREFIX, before + total);
    }
    before = broadcast(before);
    if (i < n)
        out[i] = before + sum;
}

// ---- The same with large tiles

// A whole warp looks back, at 32 tiles at a time. All lanes get the sum of the tiles before this one.
__device__ int look_back_by_warp(Status *status, int tile) {
    int lane = threadIdx.x % 32, before = 0;
    unsigned prefixes = 0;
    for (int earlier = tile - 1 - lane; prefixes == 0; earlier -= 32) {
        Status word = earlier >= 0 ? wait_for(&status[earlier]) : (Status)PREFIX << 32;
        prefixes = __ballot_sync(ALL_LANES, word >> 32 == PREFIX);
        if (prefixes == 0 || lane < __ffs(prefixes)) // the nearest prefix includes all tiles beyond it
            before += (int)word;
    }
    return __shfl_sync(ALL_LANES, warp_scan(before), 31);
}

__device__ int4 load_quad(const int *in, int i, int n) {
    return make_int4(i < n ? in[i] : 0, i + 1 < n ? in[i + 1] : 0, i + 2 < n ? in[i + 2] : 0,
                     i + 3 < n ? in[i + 3] : 0);
}

__device__ void store_quad(int *out, int i, int n, int4 quad) {
    if (i + 3 < n) {
        *(int4 *)&out[i] = quad;
        return;
    }
    if (i < n)
        out[i] = quad.x;
    if (i + 1 < n)
        out[i + 1] = quad.y;
    if (i + 2 < n)
        out[i + 2] = quad.z;
}

// A warp takes QUADS rows of 128 elements. In each row a lane takes a quad, which is four neighbouring elements.
// __launch_bounds__(1024) limits a thread to 64 registers, so two blocks of 512 fit on an SM. One can then load while
// the other looks back.
template <int QUADS>
__global__ void __launch_bounds__(1024) scan_tuned(const int *in, int *out, Status *status, int n) {
    int tile = take_tile(status++), lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int start = (tile * blockDim.x + 32 * warp) * 4 * QUADS, first = start + 4 * lane;

    int4 quads[QUADS];
    if (start + 128 * QUADS <= n) { // one test for the whole warp, so that there is no branch between its loads
#pragma unroll
        for (int q = 0; q < QUADS; q++)
            quads[q] = *(const int4 *)&in[first + 128 * q];
    } else {
#pragma unroll
        for (int q = 0; q < QUADS; q++)
            quads[q] = load_quad(in, first + 128 * q, n);
    }

    // Scan within each quad, then along its row, and carry the sum from row to row.
    int warp_total = 0;
#pragma unroll
    for (int q = 0; q < QUADS; q++) {
        int4 v = quads[q];
        int own = v.x + v.y + v.z + v.w, sum = warp_scan(own), left = warp_total + sum - own;
        quads[q] = make_int4(left + v.x, left + v.x + v.y, left + v.x + v.y + v.z, left + own);
        warp_total += __shfl_sync(ALL_LANES, sum, 31);
    }
    int total = 0, before = 0, earlier_warps = join_warps(warp_total, total);

    if (warp == 0) {
        if (lane == 0)
            publish(&status[tile], SUM, total);
        before = look_back_by_warp(status, tile);
        if (lane == 0)
            publish(&status[tile], PREFIX, before + total);
    }
    before = broadcast(before) + earlier_warps;

#pragma unroll
    for (int q = 0; q < QUADS; q++) {
        int4 v = quads[q];
        store_quad(out, first + 128 * q, n, make_int4(before + v.x, before + v.y, before + v.z, before + v.w));
    }
}

__global__ void copy(const int *in, int *out, int n) {
    int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    store_quad(out, i, n, i + 3 < n ? *(const int4 *)&in[i] : load_quad(in, i, n));
}
