// This runs first. starts[b] is the number of small values before block b's tile. starts[tiles] counts all of them.
__global__ void count_before(const int *in, int *starts, int n, int limit, int tile_size) {
    int tile = 0, count = 0;
    for (int first = 0; first < n; first += tile_size) {
        int i = first + threadIdx.x;
        if (threadIdx.x == 0)
            starts[tile++] = count;
        count += __syncthreads_count(i < n && in[i] < limit);
    }
    if (threadIdx.x == 0)
        starts[tile] = count;
}

// A thread for each value. The block has a multiple of 32 threads.
__global__ void split(const int *in, const int *starts, int *out, int n, int limit) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, value = i < n ? in[i] : limit;
    int small_before = starts[blockIdx.x];

    __shared__ int counts[32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    unsigned small = __ballot_sync(0xffffffff, value < limit);
    if (lane == 0)
        counts[warp] = __popc(small);
    __syncthreads();
    for (int earlier = 0; earlier < warp; earlier++)
        small_before += counts[earlier];
    small_before += __popc(small & ((1u << lane) - 1));

    if (i < n)
        out[value < limit ? small_before : starts[gridDim.x] + i - small_before] = value;
}
