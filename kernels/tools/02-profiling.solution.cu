const int TILE = 32;

// Blends two images and transposes the result. The block is 32x8, and has a tile of 32x32.
__global__ void blend(const float *a, const float *b, float *out, int side) {
    __shared__ float tile[TILE][TILE + 1]; // the padding spreads a column over all banks
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;

    for (int k = threadIdx.y; k < TILE; k += blockDim.y) {
        int y = k, x = threadIdx.x; // the lanes go along a row of the inputs
        if (top + y < side && left + x < side) {
            int i = (top + y) * side + left + x;
            tile[y][x] = 0.7f * a[i] + 0.3f * b[i]; // without the f, this is computed in double
        }
    }
    __syncthreads();

    for (int k = threadIdx.y; k < TILE; k += blockDim.y) {
        int y = threadIdx.x, x = k;
        if (top + y < side && left + x < side)
            out[(left + x) * side + top + y] = tile[y][x];
    }
}
