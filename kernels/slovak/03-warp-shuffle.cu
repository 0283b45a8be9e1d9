// This thread's share of a row times the vector: every blockDim.x-th column.
__device__ float own_share(const float *row, const float *x, int columns) {
    float sum = 0.0f;
    for (int column = threadIdx.x; column < columns; column += blockDim.x)
        sum += row[column] * x[column];
    return sum;
}

// A block a row. Right only if the block is exactly one warp: a shuffle never leaves its warp.
__global__ void row_by_warp(const float *matrix, const float *x, float *y, int rows, int columns) {
    if (blockIdx.x >= rows)
        return;
    float sum = own_share(matrix + (size_t)blockIdx.x * columns, x, columns);
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (threadIdx.x == 0)
        y[blockIdx.x] = sum;
}

// A block a row, of any size: each warp adds up its lanes, and the warps' sums meet in shared memory.
__global__ void row_by_block(const float *matrix, const float *x, float *y, int rows, int columns) {
    __shared__ float warp_sums[32];
    if (blockIdx.x >= rows)
        return;
    float sum = own_share(matrix + (size_t)blockIdx.x * columns, x, columns);

    // The last warp may be part-filled. Its mask names only the lanes that exist, and no lane adds a missing one's
    // value.
    unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    unsigned lanes = min(32u, blockDim.x - warp * 32), mask = 0xffffffff >> (32 - lanes);
    for (int distance = 16; distance > 0; distance /= 2) {
        float other = __shfl_down_sync(mask, sum, distance);
        if (lane + distance < lanes)
            sum += other;
    }
    if (lane == 0)
        warp_sums[warp] = sum;
    __syncthreads();

    if (threadIdx.x == 0) {
        for (unsigned w = 1; w * 32 < blockDim.x; w++)
            sum += warp_sums[w];
        y[blockIdx.x] = sum;
    }
}
