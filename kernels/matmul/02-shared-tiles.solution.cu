const int TILE = 32; // the block is TILE x TILE

// a is m x k and b is n x k. Element [row][column] of c is the dot product of a row of a with a row of b.
__global__ void rows_by_rows(const float *a, const float *b, float *c, int m, int n, int k) {
    // A warp reads down a column of b_tile, so its rows are padded.
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE + 1];
    int x = threadIdx.x, y = threadIdx.y;
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;

    float sum = 0;
    for (int first = 0; first < k; first += TILE) {
        // In both matrices, x runs along k.
        a_tile[y][x] = top + y < m && first + x < k ? a[(top + y) * k + first + x] : 0;
        b_tile[y][x] = left + y < n && first + x < k ? b[(left + y) * k + first + x] : 0;
        __syncthreads();
        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[x][i];
        __syncthreads();
    }
    if (top + y < m && left + x < n)
        c[(top + y) * n + left + x] = sum;
}
