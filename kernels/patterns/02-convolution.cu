// A 7x7 filter over an image of n x n pixels. Beyond the border, the nearest pixel is used.

const int RADIUS = 3, SIDE = 2 * RADIUS + 1;

__constant__ float weights[SIDE][SIDE];

__device__ int clamped(int i, int n) {
    return min(max(i, 0), n - 1);
}

// 98 global loads for each pixel: 49 weights and 49 pixels.
__global__ void convolve_naive(const float *in, const float *filter, float *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    float sum = 0;
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < SIDE; i++)
            sum += filter[j * SIDE + i] * in[clamped(y + j - RADIUS, n) * n + clamped(x + i - RADIUS, n)];
    out[y * n + x] = sum;
}

// All lanes want the same weight at the same time, which is what constant memory is for.
__global__ void convolve_constant(const float *in, float *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    float sum = 0;
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < SIDE; i++)
            sum += weights[j][i] * in[clamped(y + j - RADIUS, n) * n + clamped(x + i - RADIUS, n)];
    out[y * n + x] = sum;
}

// A block of W x H threads loads its pixels and their halo once. Only that loop handles the border.
template <int W, int H>
__global__ void convolve_tile(const float *in, float *out, int n) {
    const int WIDTH = W + 2 * RADIUS, HEIGHT = H + 2 * RADIUS;
    __shared__ float tile[HEIGHT][WIDTH];
    int left = blockIdx.x * W, top = blockIdx.y * H, x = threadIdx.x, y = threadIdx.y;

    // The tile has more cells than the block has threads. Threads beyond the image load too.
    for (int cell = y * W + x; cell < WIDTH * HEIGHT; cell += W * H) {
        int row = cell / WIDTH, column = cell % WIDTH;
        tile[row][column] = in[clamped(top + row - RADIUS, n) * n + clamped(left + column - RADIUS, n)];
    }
    __syncthreads();

    float sum = 0;
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < SIDE; i++)
            sum += weights[j][i] * tile[y + j][x + i];
    if (left + x < n && top + y < n)
        out[(top + y) * n + left + x] = sum;
}

// ---- A patch of 4 x ROWS pixels for each thread, in blocks of 32 x WARPS threads

// The tile is 128 pixels wide. Its halo is 4 on each side and not 3, so that every float4 is aligned.
const int QUADS = 34;

template <int HEIGHT, int THREADS>
__device__ void load_tile(float4 *tile, const float *in, int left, int top, int n) {
    const int CELLS = HEIGHT * QUADS, EACH = (CELLS + THREADS - 1) / THREADS;
    int t = threadIdx.y * 32 + threadIdx.x;
    if (n % 4 != 0) { // most rows are not aligned
#pragma unroll 8
        for (int cell = t; cell < 4 * CELLS; cell += THREADS)
            ((float *)tile)[cell] =
                in[clamped(top + cell / (4 * QUADS), n) * n + clamped(left + cell % (4 * QUADS), n)];
        return;
    }
    // All loads come first, so that they are in flight together. A float4 is either completely inside the image or
    // completely outside.
    float4 loaded[EACH];
#pragma unroll
    for (int k = 0; k < EACH; k++) {
        int cell = min(t + k * THREADS, CELLS - 1);
        loaded[k] = *(const float4 *)&in[clamped(top + cell / QUADS, n) * n + clamped(left + cell % QUADS * 4, n - 3)];
    }
#pragma unroll
    for (int k = 0; k < EACH; k++) {
        int cell = t + k * THREADS, x = left + cell % QUADS * 4;
        float4 v = loaded[k];
        if (x < 0)
            v.y = v.z = v.w = v.x;
        if (x >= n)
            v.x = v.y = v.z = v.w;
        if (cell < CELLS)
            tile[cell] = v;
    }
}

template <int WARPS, int ROWS>
__global__ void __launch_bounds__(32 * WARPS) convolve_tuned(const float *in, float *out, int n) {
    const int HEIGHT = WARPS * ROWS + 2 * RADIUS;
    __shared__ float4 tile[HEIGHT * QUADS];
    int left = blockIdx.x * 128, top = blockIdx.y * WARPS * ROWS;
    load_tile<HEIGHT, 32 * WARPS>(tile, in, left - 4, top - RADIUS, n);
    __syncthreads();

    // Each row of pixels is read once, and added to all the rows of the patch that it belongs to. With the loops
    // unrolled, every index is a constant, and both arrays are in registers.
    float sums[ROWS][4] = {};
#pragma unroll
    for (int row = 0; row < ROWS + 2 * RADIUS; row++) {
        const float4 *quads = &tile[(threadIdx.y * ROWS + row) * QUADS + threadIdx.x];
        float4 a = quads[0], b = quads[1], c = quads[2];
        float pixels[] = {a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y, c.z};
#pragma unroll
        for (int j = 0; j < SIDE; j++)
            if (row - j >= 0 && row - j < ROWS)
#pragma unroll
                for (int i = 0; i < SIDE; i++)
#pragma unroll
                    for (int k = 0; k < 4; k++)
                        sums[row - j][k] += weights[j][i] * pixels[k + i];
    }

    int x = left + 4 * threadIdx.x;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        int y = top + threadIdx.y * ROWS + row;
        if (y < n && x < n && n % 4 == 0) {
            *(float4 *)&out[y * n + x] = make_float4(sums[row][0], sums[row][1], sums[row][2], sums[row][3]);
        } else if (y < n) {
#pragma unroll
            for (int k = 0; k < 4; k++)
                if (x + k < n)
                    out[y * n + x + k] = sums[row][k];
        }
    }
}
