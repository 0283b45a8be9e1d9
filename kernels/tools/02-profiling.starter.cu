const int TILE = 32;

// Blends two images and transposes the result. The block is 32x8, and has a tile of 32x32.
// TODO: the result is right. Find out why it is slow.
__global__ void blend(const float *a, const float *b, float *out, int side) {
    __shared__ float tile[TILE][TILE];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;

    for (int k = threadIdx.y; k < TILE; k += blockDim.y) {
        int y = threadIdx.x, x = k;
        if (top + y < side && left + x < side) {
            int i = (top + y) * side + left + x;
            tile[y][x] = 0.7 * a[i] + 0.3 * b[i];
        }
    }
    __syncthreads();

    for (int k = threadIdx.y; k < TILE; k += blockDim.y) {
        int y = threadIdx.x, x = k;
        if (top + y < side && left + x < side)
            out[(left + x) * side + top + y] = tile[y][x];
    }
}
