// A thread for each column of the cube. Beyond the first and the last plane, that plane is used again.
__global__ void slope(const float *in, float *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    int plane = n * n, base = y * n + x;

    float here = in[base], below = here, two_below = here, above = in[min(1, n - 1) * plane + base];
    for (int z = 0; z < n; z++) {
        float two_above = in[min(z + 2, n - 1) * plane + base];
        out[z * plane + base] = two_below - 8 * below + 8 * above - two_above;
        two_below = below;
        below = here;
        here = above;
        above = two_above;
    }
}
