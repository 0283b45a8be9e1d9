// A warp for each row.
__global__ void error_reference(const float *a, const float *b, double *total, int side) {
    double sum = 0;
    for (int i = blockIdx.x * side + threadIdx.x; i < (blockIdx.x + 1) * side; i += 32)
        sum += ((double)a[i] - b[i]) * ((double)a[i] - b[i]);
    atomicAdd(total, sum);
}

__global__ void blend_reference(const float *a, const float *b, float *out, int side) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < side * side)
        out[i % side * side + i / side] = 0.7 * a[i] + 0.3 * b[i];
}
