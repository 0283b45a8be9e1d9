// c = a times b, where a is m x k, b is k x n and c is m x n. All three are stored column by column.
__global__ void by_columns(const float *a, const float *b, float *c, int m, int n, int k) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;

    // TODO: choose which of x and y is the row, and compute that element of c.
    if (x == 0 && y == 0)
        c[0] = 0;
}
