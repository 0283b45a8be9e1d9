__device__ double cell(const float *cube, int n, int x, int y, int z) {
    return cube[(min(max(z, 0), n - 1) * n + min(max(y, 0), n - 1)) * n + min(max(x, 0), n - 1)];
}

// Step 0 makes the start from the noise.
__global__ void heat_reference(const float *noise, const float *in, float *out, int n, int step) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, z = blockIdx.z, i = (z * n + y) * n + x;
    int dx = x - n / 2, dz = z - n / 2;
    if (x >= n)
        return;
    if (step == 0)
        out[i] = noise[i] + (16 * (dx * dx + dz * dz) < n * n ? 100 : 0);
    else
        out[i] =
            0.25 * in[i] + 0.125 * (cell(in, n, x - 1, y, z) + cell(in, n, x + 1, y, z) + cell(in, n, x, y - 1, z) +
                                    cell(in, n, x, y + 1, z) + cell(in, n, x, y, z - 1) + cell(in, n, x, y, z + 1));
}

__global__ void slope_reference(const float *in, float *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, z = blockIdx.z;
    if (x < n)
        out[(z * n + y) * n + x] = cell(in, n, x, y, z - 2) - 8 * cell(in, n, x, y, z - 1) +
                                   8 * cell(in, n, x, y, z + 1) - cell(in, n, x, y, z + 2);
}
