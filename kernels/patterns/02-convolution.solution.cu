const int TILE = 32, RADIUS = 3, SIDE = 2 * RADIUS + 1;

__constant__ float taps[SIDE] = {1 / 15.0f, 2 / 15.0f, 3 / 15.0f, 3 / 15.0f, 3 / 15.0f, 2 / 15.0f, 1 / 15.0f};

__device__ int clamped(int i, int n) {
    return min(max(i, 0), n - 1);
}

// A block of any shape blurs TILE x TILE pixels.
__global__ void blur(const float *in, float *out, int n) {
    const int WIDE = TILE + 2 * RADIUS;
    __shared__ float tile[WIDE][WIDE], across[WIDE][TILE];
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;

    for (int y = threadIdx.y; y < WIDE; y += blockDim.y)
        for (int x = threadIdx.x; x < WIDE; x += blockDim.x)
            tile[y][x] = in[clamped(top + y - RADIUS, n) * n + clamped(left + x - RADIUS, n)];
    __syncthreads();

    // The rows of the halo are blurred too, since the second pass needs them.
    for (int y = threadIdx.y; y < WIDE; y += blockDim.y)
        for (int x = threadIdx.x; x < TILE; x += blockDim.x) {
            float sum = 0;
            for (int i = 0; i < SIDE; i++)
                sum += taps[i] * tile[y][x + i];
            across[y][x] = sum;
        }
    __syncthreads();

    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        for (int x = threadIdx.x; x < TILE; x += blockDim.x) {
            float sum = 0;
            for (int j = 0; j < SIDE; j++)
                sum += taps[j] * across[y + j][x];
            if (top + y < n && left + x < n)
                out[(top + y) * n + left + x] = sum;
        }
}
