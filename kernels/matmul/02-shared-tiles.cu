// A block of TILE x TILE threads computes one tile of c.
template <int TILE, bool SECOND_BARRIER>
__global__ void shared_tiles(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;

    float sum = 0;
    for (int first = 0; first < k; first += TILE) {
        // Each thread loads one cell of each tile, even if it has no element of c. Cells outside a matrix get 0.
        a_tile[y][x] = row < m && first + x < k ? a[row * k + first + x] : 0;
        b_tile[y][x] = first + y < k && column < n ? b[(first + y) * n + column] : 0;
        __syncthreads(); // the tiles are full

        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        if (SECOND_BARRIER)
            __syncthreads(); // no thread needs them any more
    }
    if (row < m && column < n)
        c[row * n + column] = sum;
}
