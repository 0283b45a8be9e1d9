// Adds the n values to the total, which starts at 0. The block's size is a power of two.
__global__ void sum_values(const float *in, float *total, size_t n) {
    extern __shared__ float part[]; // a float for each thread
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;

    // TODO: add up the block's values in part, by a tree, so that one atomic is enough.
    if (i < n)
        atomicAdd(total, in[i]);
}
