// Adds the n values to the total, which starts at 0. The block's size is a power of two.
__global__ void sum_values(const float *in, float *total, size_t n) {
    extern __shared__ float part[]; // a float for each thread
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;

    part[t] = i < n ? in[i] : 0.0f;
    __syncthreads();
    for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride)
            part[t] += part[t + stride];
        __syncthreads();
    }
    if (t == 0)
        atomicAdd(total, part[0]);
}
