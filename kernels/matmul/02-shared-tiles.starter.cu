const int TILE = 32; // the block is TILE x TILE

// a is m x k and b is n x k. Element [row][column] of c is the dot product of a row of a with a row of b.
__global__ void rows_by_rows(const float *a, const float *b, float *c, int m, int n, int k) {
    int x = threadIdx.x, y = threadIdx.y;
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    if (top + y >= m || left + x >= n)
        return;

    // TODO: go through tiles in shared memory.
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += a[(top + y) * k + i] * b[(left + x) * k + i];
    c[(top + y) * n + left + x] = sum;
}
