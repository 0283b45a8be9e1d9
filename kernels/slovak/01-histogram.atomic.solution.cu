// Counts the n values, each from 0 to bins - 1. The grid has a thread for each value.
__global__ void count_values(const int *values, unsigned *counts, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&counts[values[i]], 1);
}
