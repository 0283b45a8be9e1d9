const int GROUP = 8;

// The launch has GROUP threads for each row, in blocks of a multiple of 32 threads.
__global__ void csr_by_group(const int *starts, const int *columns, const float *values, const float *x, float *y,
                             int n) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / GROUP, member = threadIdx.x % GROUP;

    float sum = 0;
    if (row < n)
        for (int k = starts[row] + member, end = starts[row + 1]; k < end; k += GROUP)
            sum += values[k] * x[columns[k]];

    // Groups with no row take part too. Member 0 gets only the sums of its own group.
    for (int distance = GROUP / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (row < n && member == 0)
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
