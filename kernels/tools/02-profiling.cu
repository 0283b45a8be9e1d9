// All kernels add up the squared differences of two square images. The total must start at 0.

__global__ void error_unknown(const float *a, const float *b, double *total, int side) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int column = blockIdx.y;
    if (row < side && column < side) {
        float difference = a[row * side + column] - b[row * side + column];
        atomicAdd(total, difference * difference);
    }
}

// All threads of the block must call this. The block has a multiple of 32 threads.
__device__ void add_block_sum(double *total, float sum) {
    __shared__ float of_warp[32];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int warp = 1; warp < blockDim.x / 32; warp++)
            sum += of_warp[warp];
        atomicAdd(total, sum);
    }
}

// The first change: one atomic per block.
__global__ void error_reduced(const float *a, const float *b, double *total, int side) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int column = blockIdx.y;
    float difference = 0;
    if (row < side && column < side)
        difference = a[row * side + column] - b[row * side + column];
    add_block_sum(total, difference * difference);
}

// The second change: neighbouring lanes go along a row.
__global__ void error_coalesced(const float *a, const float *b, double *total, int side) {
    int row = blockIdx.y;
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    float difference = 0;
    if (row < side && column < side)
        difference = a[row * side + column] - b[row * side + column];
    add_block_sum(total, difference * difference);
}

// The third change: a block takes a whole row, so each thread has many loads in flight for one reduction.
__global__ void error_batched(const float *a, const float *b, double *total, int side) {
    int row = blockIdx.x;
    float sum = 0;
#pragma unroll 4
    for (int column = threadIdx.x; row < side && column < side; column += blockDim.x) {
        float difference = a[row * side + column] - b[row * side + column];
        sum += difference * difference;
    }
    add_block_sum(total, sum);
}
