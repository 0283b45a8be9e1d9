// Each warp sorts its own 32 keys, and the last may have fewer. The block has a multiple of 32 threads.
__global__ void sort_warps(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    int key = i < n ? in[i] : 0;

    // TODO: run the stages of a bitonic sort, with shuffles.

    if (i < n)
        out[i] = key;
}
