// Both lanes of a pair see both keys. The lower lane keeps the smaller one.
__device__ int compare_and_swap(int key, int lane, int flip) {
    int other = __shfl_xor_sync(0xffffffff, key, flip);
    return lane < (lane ^ flip) ? min(key, other) : max(key, other);
}

// Each warp sorts its own 32 keys, and the last may have fewer. The block has a multiple of 32 threads.
__global__ void sort_warps(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    int key = i < n ? in[i] : 0x7fffffff;

    for (int size = 2; size <= 32; size *= 2) {
        key = compare_and_swap(key, lane, size - 1);
        for (int half = size / 4; half > 0; half /= 2)
            key = compare_and_swap(key, lane, half);
    }

    if (i < n)
        out[i] = key;
}
