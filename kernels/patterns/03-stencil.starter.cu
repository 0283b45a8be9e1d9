// A thread for each column of the cube. Beyond the first and the last plane, that plane is used again.
__global__ void slope(const float *in, float *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    int plane = n * n, base = y * n + x;

    // TODO: keep the planes in registers, so that each step loads one new cell.
    for (int z = 0; z < n; z++)
        out[z * plane + base] = in[max(z - 2, 0) * plane + base] - 8 * in[max(z - 1, 0) * plane + base] +
                                8 * in[min(z + 1, n - 1) * plane + base] - in[min(z + 2, n - 1) * plane + base];
}
