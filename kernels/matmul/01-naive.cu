// c = a times b, where a is m x k, b is k x n and c is m x n. All three are stored row by row.
__device__ void one_element(const float *a, const float *b, float *c, int m, int n, int k, int row, int column) {
    if (row >= m || column >= n)
        return;
    // The sum stays in a register, and goes to memory once.
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + column];
    c[row * n + column] = sum;
}

// The lanes of a warp have different rows, so their loads from a lie k floats apart.
__global__ void row_on_x(const float *a, const float *b, float *c, int m, int n, int k) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int column = blockIdx.y * blockDim.y + threadIdx.y;
    one_element(a, b, c, m, n, k, row, column);
}

// The lanes of a warp share one element of a, and read neighbours in b.
__global__ void column_on_x(const float *a, const float *b, float *c, int m, int n, int k) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    one_element(a, b, c, m, n, k, row, column);
}
