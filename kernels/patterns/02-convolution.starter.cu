const int TILE = 32, RADIUS = 3, SIDE = 2 * RADIUS + 1;

__constant__ float taps[SIDE] = {1 / 15.0f, 2 / 15.0f, 3 / 15.0f, 3 / 15.0f, 3 / 15.0f, 2 / 15.0f, 1 / 15.0f};

__device__ int clamped(int i, int n) {
    return min(max(i, 0), n - 1);
}

// A block of any shape blurs TILE x TILE pixels.
__global__ void blur(const float *in, float *out, int n) {
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;

    // TODO: load a tile with its halo. Blur along its rows, and then down the columns of that result.
    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        for (int x = threadIdx.x; x < TILE; x += blockDim.x) {
            float sum = 0;
            for (int j = 0; j < SIDE; j++)
                for (int i = 0; i < SIDE; i++)
                    sum += taps[j] * taps[i] *
                           in[clamped(top + y + j - RADIUS, n) * n + clamped(left + x + i - RADIUS, n)];
            if (top + y < n && left + x < n)
                out[(top + y) * n + left + x] = sum;
        }
}
