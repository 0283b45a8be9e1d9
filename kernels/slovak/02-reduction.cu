// A tree in each block, then one atomic a block. The total must start at 0.
__global__ void sum_tree(const float *in, float *total, size_t n) {
    extern __shared__ float part[];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;

    // Past the end stands the neutral element, so that every thread can take part in the tree.
    part[t] = i < n ? in[i] : 0.0f;
    __syncthreads();

    // The stride halves in each round. Rounding it up keeps the tree right for any block size.
    for (unsigned live = blockDim.x; live > 1;) {
        unsigned stride = (live + 1) / 2;
        if (t + stride < live)
            part[t] += part[t + stride];
        __syncthreads();
        live = stride;
    }
    if (t == 0)
        atomicAdd(total, part[0]);
}
