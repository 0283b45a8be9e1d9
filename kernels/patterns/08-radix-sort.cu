// Sorts 32-bit keys by four digits of 8 bits, the lowest first. A block has THREADS threads, at least one for each
// value of a digit, and takes a tile of ITEMS keys per thread.
#define THREADS 384
#define ITEMS 20

const int DIGITS = 256, WARPS = THREADS / 32, TILE = THREADS * ITEMS;
const int RESIDENT = THREADS <= 512 ? 2 : 1; // blocks on an SM, so that one can rank while another waits for memory
const unsigned ALL_LANES = 0xffffffff;

__device__ unsigned digit_of(unsigned key, int pass) {
    return key >> 8 * pass & 255;
}

// The inclusive scan of a warp's 32 values, as in the lesson "Scan in a block".
__device__ int warp_scan(int sum) {
    for (int stride = 1; stride < 32; stride *= 2) {
        int left = __shfl_up_sync(ALL_LANES, sum, stride);
        if (threadIdx.x % 32 >= stride)
            sum += left;
    }
    return sum;
}

// All threads call this. Thread d passes the count of digit d, and gets the sum of the lower digits' counts.
__device__ int scan_digits(int count) {
    __shared__ int totals[WARPS];
    int sum = warp_scan(count);
    __syncthreads(); // an earlier call has finished with the totals
    if (threadIdx.x % 32 == 31)
        totals[threadIdx.x / 32] = sum;
    __syncthreads();
    for (int warp = 0; warp < DIGITS / 32; warp++)
        sum += warp < threadIdx.x / 32 ? totals[warp] : 0;
    return sum - count;
}

// The lanes whose digit has the same value in this bit as this lane's. In C++ that is `digit & bit ? ballot : ~ballot`.
// It is in PTX because the C++ compiles to twice as many instructions, and this is the sort's most frequent loop.
__device__ unsigned lanes_that_agree(unsigned digit, unsigned bit) {
    unsigned lanes = 0;
    asm volatile("{ .reg .pred is_set;"
                 "  and.b32 %0, %1, %2;"
                 "  setp.ne.u32 is_set, %0, 0;"
                 "  vote.sync.ballot.b32 %0, is_set, 0xffffffff;"
                 "  @!is_set not.b32 %0, %0; }"
                 : "=r"(lanes)
                 : "r"(digit), "r"(bit));
    return lanes;
}

__device__ unsigned lanes_with_same(unsigned digit) {
    unsigned same = ALL_LANES;
#pragma unroll
    for (unsigned bit = 1; bit < DIGITS; bit *= 2)
        same &= lanes_that_agree(digit, bit);
    return same;
}

// ---- What a block does with its tile

// A warp takes ITEMS rows of 32 keys. This is the index in the tile of a thread's k-th key.
__device__ int index_of(int k) {
    return (threadIdx.x / 32 * ITEMS + k) * 32 + threadIdx.x % 32;
}

struct Tile {
    unsigned keys[ITEMS];
    int ranks[ITEMS]; // how many earlier keys of the same warp have the same digit
    int size;         // less than TILE in the last one
};

__shared__ int warp_starts[WARPS][DIGITS];

// Thread d returns the number of keys with digit d. Afterwards warp_starts[w][d] is the number of those keys in the
// warps before warp w.
__device__ int load_and_rank(Tile &tile, const unsigned *in, int number, int n, int pass) {
    int lane = threadIdx.x % 32, *counts = warp_starts[threadIdx.x / 32];
    tile.size = min(TILE, n - number * TILE);
    in += number * TILE + index_of(0);
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        tile.keys[k] = index_of(k) < tile.size ? in[32 * k] : ~0u; // the padding sorts to the end
    for (int d = 0; d < DIGITS; d += 32)
        counts[d + lane] = 0;
    __syncwarp();

    // Going row by row keeps the order. Among the lanes with the same digit, the highest one updates the count.
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        unsigned digit = digit_of(tile.keys[k], pass), same = lanes_with_same(digit);
        int lower = __popc(same & ((1u << lane) - 1));
        tile.ranks[k] = counts[digit] + lower;
        __syncwarp();
        if (same >> lane == 1)
            counts[digit] = tile.ranks[k] + 1;
        __syncwarp();
    }
    __syncthreads();

    int total = 0;
    if (threadIdx.x < DIGITS)
        for (int warp = 0; warp < WARPS; warp++) {
            int count = warp_starts[warp][threadIdx.x];
            warp_starts[warp][threadIdx.x] = total;
            total += count;
        }
    return total;
}

// Thread d moves the place of digit d's first key to `start`, for all warps.
__device__ void start_digit_at(int start) {
    if (threadIdx.x < DIGITS)
        for (int warp = 0; warp < WARPS; warp++)
            warp_starts[warp][threadIdx.x] += start;
    __syncthreads();
}

__device__ int place_of(const Tile &tile, int k, int pass) {
    return warp_starts[threadIdx.x / 32][digit_of(tile.keys[k], pass)] + tile.ranks[k];
}

__shared__ unsigned ordered[TILE];

// Sorts the tile by this digit, into shared memory. Thread d returns where digit d begins there.
__device__ int reorder(const Tile &tile, int count, int pass) {
    int start = scan_digits(count);
    start_digit_at(start);
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        ordered[place_of(tile, k, pass)] = tile.keys[k];
    return start;
}

// Thread d passes the distance from a key's index in `ordered` to its index in `out`, for digit d. Neighbouring threads
// mostly store to neighbouring addresses.
__device__ void store_ordered(unsigned *out, int size, int distance, int pass) {
    __shared__ int distances[DIGITS];
    if (threadIdx.x < DIGITS)
        distances[threadIdx.x] = distance;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        int i = k * THREADS + threadIdx.x;
        unsigned key = ordered[i];
        if (i < size)
            out[i + distances[digit_of(key, pass)]] = key;
    }
}

// ---- Three launches per pass. The table has a row for each digit: a count for each tile, and their total

__global__ void count_digits(const unsigned *in, int *table, int n, int pass) {
    __shared__ int counts[DIGITS];
    if (threadIdx.x < DIGITS)
        counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * TILE + threadIdx.x; i < min((blockIdx.x + 1) * TILE, n); i += THREADS)
        atomicAdd(&counts[digit_of(in[i], pass)], 1);
    __syncthreads();
    if (threadIdx.x < DIGITS)
        table[threadIdx.x * (gridDim.x + 1) + blockIdx.x] = counts[threadIdx.x];
}

// A block of one warp turns a row into its exclusive scan, which ends with the total.
__global__ void scan_rows(int *table, int tiles) {
    int *row = table + blockIdx.x * (tiles + 1);
    for (int first = 0, before = 0; first <= tiles; first += 32) {
        int i = first + threadIdx.x, own = i < tiles ? row[i] : 0, sum = warp_scan(own);
        if (i <= tiles)
            row[i] = before + sum - own;
        before += __shfl_sync(ALL_LANES, sum, 31);
    }
}

// Thread d returns the place of this tile's first key with digit d: after all lower digits, and after the earlier
// tiles.
__device__ int start_from_table(const int *table) {
    const int *row = table + min(threadIdx.x, DIGITS - 1) * (gridDim.x + 1);
    return scan_digits(row[gridDim.x]) + row[blockIdx.x];
}

// Each key goes straight from its register to its place.
__global__ void __launch_bounds__(THREADS, RESIDENT)
    scatter(const unsigned *in, const int *table, unsigned *out, int n, int pass) {
    Tile tile;
    load_and_rank(tile, in, blockIdx.x, n, pass);
    start_digit_at(start_from_table(table));
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        if (index_of(k) < tile.size)
            out[place_of(tile, k, pass)] = tile.keys[k];
}

__global__ void __launch_bounds__(THREADS, RESIDENT)
    scatter_ordered(const unsigned *in, const int *table, unsigned *out, int n, int pass) {
    Tile tile;
    int count = load_and_rank(tile, in, blockIdx.x, n, pass), start = reorder(tile, count, pass);
    store_ordered(out, tile.size, start_from_table(table) - start, pass);
}

// ---- One launch per pass

// Each pass has a table that starts as zeros. It has two first rows, and then a row of DIGITS words for each tile.
enum { NEXT_TILE, TOTALS, FIRST_TILE };
const int SUM = 1 << 29, PREFIX = 1 << 30, COUNT = SUM - 1; // the bits of a word, which is 0 until it is published

// The totals do not depend on the order of the keys, so one reading gives those of all four passes.
__global__ void count_all_digits(const unsigned *in, int *tables, int n, int tiles) {
    __shared__ int counts[4][DIGITS];
    for (int k = threadIdx.x; k < 4 * DIGITS; k += THREADS)
        counts[k / DIGITS][k % DIGITS] = 0;
    __syncthreads();
    for (int first = blockIdx.x * TILE + threadIdx.x; first < n; first += gridDim.x * TILE) {
        unsigned keys[ITEMS];
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            keys[k] = first + k * THREADS < n ? in[first + k * THREADS] : 0;
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            for (int pass = 0; pass < 4; pass++)
                if (first + k * THREADS < n)
                    atomicAdd(&counts[pass][digit_of(keys[k], pass)], 1);
    }
    __syncthreads();
    for (int k = threadIdx.x; k < 4 * DIGITS; k += THREADS)
        atomicAdd(&tables[(k / DIGITS * (FIRST_TILE + tiles) + TOTALS) * DIGITS + k % DIGITS],
                  counts[k / DIGITS][k % DIGITS]);
}

// Adds up one digit's counts in the earlier tiles. Tile 0 publishes only a prefix, so the loop never goes past it.
__device__ int look_back(volatile int *status) {
    int before = 0, word = 0;
    while (!(word & PREFIX)) {
        status -= DIGITS;
        do
            word = *status;
        while (word == 0);
        before += word & COUNT;
    }
    return before;
}

__global__ void __launch_bounds__(THREADS, RESIDENT)
    sweep(const unsigned *in, int *tables, unsigned *out, int n, int pass) {
    __shared__ int taken;
    int *table = tables + pass * (FIRST_TILE + gridDim.x) * DIGITS, d = threadIdx.x;
    if (threadIdx.x == 0)
        taken = atomicAdd(&table[NEXT_TILE * DIGITS], 1);
    __syncthreads();
    int number = taken, before = 0;
    volatile int *status = &table[(FIRST_TILE + number) * DIGITS + d];

    Tile tile;
    int count = load_and_rank(tile, in, number, n, pass);
    if (number == 0) // its prefix includes all keys with lower digits, and so will those of the later tiles
        before = scan_digits(d < DIGITS ? table[TOTALS * DIGITS + d] : 0);
    else if (d < DIGITS)
        *status = SUM | count;

    int start = reorder(tile, count, pass); // which gives the earlier tiles time to publish
    if (d < DIGITS) {
        before = number == 0 ? before : look_back(status);
        *status = PREFIX | (before + count);
    }
    store_ordered(out, tile.size, before - start, pass);
}
