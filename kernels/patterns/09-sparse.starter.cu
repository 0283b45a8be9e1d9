const int GROUP = 8;

// The launch has GROUP threads for each row, in blocks of a multiple of 32 threads.
__global__ void csr_by_group(const int *starts, const int *columns, const float *values, const float *x, float *y,
                             int n) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / GROUP, member = threadIdx.x % GROUP;

    // TODO: share the row among the members of its group.
    if (row >= n || member != 0)
        return;
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++)
        sum += values[k] * x[columns[k]];
    y[row] = sum;
}

// This makes the matrix beforehand.
__global__ void make_csr(int *starts, int *columns, int n, int length, int extra) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row > n)
        return;
    int start = starts[row] = row * length + (row + 127) / 128 * extra;
    for (int k = 0; row < n && k < length + (row % 128 == 0 ? extra : 0); k++)
        columns[start + k] = (row + k) % n;
}
