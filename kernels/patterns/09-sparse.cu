// y = A x, for a sparse square matrix A of n rows.

// CSR: the entries of row r are values[k] and columns[k], for k from starts[r] up to starts[r + 1].
// Each lane has its own row, so the addresses that a warp loads are a row's length apart.
__global__ void csr_by_thread(const int *starts, const int *columns, const float *values, const float *x, float *y,
                              int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++)
        sum += values[k] * x[columns[k]];
    y[row] = sum;
}

// The lanes of a warp take neighbouring entries of one row. A row of fewer than 32 leaves some of them idle.
__global__ void csr_by_warp(const int *starts, const int *columns, const float *values, const float *x, float *y,
                            int n) {
    int row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (row >= n)
        return;
    float sum = 0;
    for (int k = starts[row] + lane; k < starts[row + 1]; k += 32)
        sum += values[k] * x[columns[k]];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (lane == 0)
        y[row] = sum;
}

// ELL: every row has `width` entries, and the k-th entries of all rows are neighbours. So the loads coalesce.
__global__ void ell(const int *columns, const float *values, const float *x, float *y, int n, int width) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    float sum = 0;
    for (int k = 0; k < width; k++)
        sum += values[k * n + row] * x[columns[k * n + row]];
    y[row] = sum;
}

// ---- Making the matrix, which is not timed

// Every 128th row has `extra` more entries than the others. A row's entries begin on the diagonal.
__global__ void make_csr(int *starts, int *columns, int n, int length, int extra) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row > n)
        return;
    int start = starts[row] = row * length + (row + 127) / 128 * extra;
    for (int k = 0; row < n && k < length + (row % 128 == 0 ? extra : 0); k++)
        columns[start + k] = (row + k) % n;
}

__global__ void csr_to_ell(const int *starts, const int *columns, const float *values, int *ell_columns,
                           float *ell_values, int n, int width) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; row < n && k < width; k++) {
        int from = starts[row] + k;
        ell_columns[k * n + row] = from < starts[row + 1] ? columns[from] : row;
        ell_values[k * n + row] = from < starts[row + 1] ? values[from] : 0;
    }
}
