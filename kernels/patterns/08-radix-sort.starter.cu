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

    // TODO: for each of the 8 bits, move the keys that have a 0 there before those that have a 1.

    if (i < n)
        out[i] = key;
}
