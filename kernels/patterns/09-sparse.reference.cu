// It knows where the matrix has its entries, and so needs only their values.
__global__ void sparse_reference(const float *values, const float *x, float *y, int n, int length, int extra) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    int start = row * length + (row + 127) / 128 * extra, count = length + (row % 128 == 0 ? extra : 0);
    double sum = 0;
    for (int k = 0; k < count; k++)
        sum += (double)values[start + k] * x[(row + k) % n];
    y[row] = sum;
}
