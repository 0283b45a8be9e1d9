#include <cuda_pipeline.h>

const int TILE = 32, DEPTH = 32; // a block of TILE x 8 threads computes TILE x TILE elements. 4 divides n and k.

struct __align__(16) Stage {
    float a[TILE][DEPTH], b[DEPTH][TILE];
};

// Adds one stage's products to the thread's sums, which are for every eighth row of its column.
__device__ void multiply(const Stage &stage, float sums[4]) {
    for (int i = 0; i < DEPTH; i++)
        for (int r = 0; r < 4; r++)
            sums[r] += stage.a[threadIdx.y + 8 * r][i] * stage.b[i][threadIdx.x];
}

__device__ void store(const float sums[4], float *c, int m, int n) {
    int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    for (int r = 0; r < 4; r++)
        if (row + 8 * r < m && column < n)
            c[(row + 8 * r) * n + column] = sums[r];
}

// Four floats of a matrix, or zeros if they lie outside it.
__device__ void copy_four(float *to, const float *matrix, int rows, int columns, int row, int column) {
    if (row < rows && column < columns)
        *(float4 *)to = *(const float4 *)&matrix[row * columns + column];
    else
        *(float4 *)to = make_float4(0, 0, 0, 0);
}

__device__ void fill(Stage &stage, const float *a, const float *b, int m, int n, int k, int first) {
    int t = threadIdx.y * TILE + threadIdx.x, y = t / 8, x = t % 8 * 4;
    copy_four(&stage.a[y][x], a, m, k, blockIdx.y * TILE + y, first + x);
    copy_four(&stage.b[y][x], b, k, n, first + y, blockIdx.x * TILE + x);
}

__global__ void prefetched(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ Stage stage;
    float sums[4] = {};

    // TODO: copy later tiles asynchronously while the block computes.
    for (int first = 0; first < k; first += DEPTH) {
        fill(stage, a, b, m, n, k, first);
        __syncthreads();
        multiply(stage, sums);
        __syncthreads();
    }
    store(sums, c, m, n);
}
