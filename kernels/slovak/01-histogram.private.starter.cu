// Counts the n values, each from 0 to bins - 1, with any grid.
__global__ void count_private(const int *values, unsigned *counts, size_t n, int bins) {
    extern __shared__ unsigned own[]; // a counter for each bin
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x, stride = (size_t)gridDim.x * blockDim.x;

    // TODO: count in own, and add that to counts at the end.
    for (size_t i = first; i < n; i += stride)
        atomicAdd(&counts[values[i]], 1);
}
