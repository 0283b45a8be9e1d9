// All 32 lanes of a warp call this, each with a value of its own. Lane 0 must get their sum.
__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffff, value, distance);
    return value;
}

// Given: a block of 32 threads multiplies one row by the vector.
__global__ void multiply(const float *matrix, const float *x, float *y, int rows, int columns) {
    if (blockIdx.x >= rows)
        return;
    float sum = 0.0f;
    for (int column = threadIdx.x; column < columns; column += 32)
        sum += matrix[(size_t)blockIdx.x * columns + column] * x[column];
    sum = warp_sum(sum);
    if (threadIdx.x == 0)
        y[blockIdx.x] = sum;
}
