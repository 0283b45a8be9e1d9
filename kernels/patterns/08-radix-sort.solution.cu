// All threads call this, in a block with a multiple of 32 threads. It returns how many threads before this one have
// `flag` set, and sets `total` to that number for the whole block.
__device__ int count_before(bool flag, int &total) {
    __shared__ int counts[32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    unsigned set = __ballot_sync(0xffffffff, flag);
    int before = __popc(set & ((1u << lane) - 1));
    if (lane == 0)
        counts[warp] = __popc(set);
    __syncthreads();
    for (int earlier = 0; earlier < warp; earlier++)
        before += counts[earlier];
    total = __syncthreads_count(flag);
    return before;
}

// Each block sorts its own piece, and the last piece may be short. The keys are from -128 to 127.
__global__ void sort_pieces(const int *in, int *out, int n) {
    __shared__ int keys[1024];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    int key = i < n ? in[i] : 127;

    for (int bit = 0; bit < 8; bit++) {
        bool is_zero = ((key + 128) >> bit & 1) == 0;
        int zeros = 0, before = count_before(is_zero, zeros);
        keys[is_zero ? before : zeros + t - before] = key;
        __syncthreads();
        key = keys[t]; // the barriers in the next count come before the next store
    }

    if (i < n)
        out[i] = key;
}
