// c = a times b, where a is m x k, b is k x n and c is m x n. All three are stored column by column.
__global__ void by_columns(const float *a, const float *b, float *c, int m, int n, int k) {
    // Neighbours in memory now differ in their row.
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || column >= n)
        return;

    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += a[i * m + row] * b[column * k + i];
    c[column * m + row] = sum;
}
