// Three ways to multiply two matrices of n by n.
constexpr int TILE = 32, PATCH = 4, WIDE_TILE = 16 * PATCH, DEPTH = 16;

extern "C" __global__ void naive(const float *a, const float *b, float *c, int n) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= n || column >= n)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[(size_t)row * n + k] * b[(size_t)k * n + column];
    c[(size_t)row * n + column] = sum;
}

__device__ float at(const float *matrix, int row, int column, int n) {
    return row < n && column < n ? matrix[(size_t)row * n + column] : 0;
}

extern "C" __global__ void tiled(const float *a, const float *b, float *c, int n) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = at(a, row, start + x, n);
        right[y][x] = at(b, start + y, column, n);
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    if (row < n && column < n)
        c[(size_t)row * n + column] = sum;
}

// Each thread keeps 4 by 4 sums in registers.
extern "C" __global__ void register_tiled(const float *a, const float *b, float *c, int n) {
    __shared__ float left[WIDE_TILE][DEPTH], right[DEPTH][WIDE_TILE];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * WIDE_TILE + x, row = blockIdx.y * WIDE_TILE + y;
    float sums[PATCH][PATCH] = {};
    for (int start = 0; start < n; start += DEPTH) {
        for (int i = 0; i < PATCH; i++) {
            left[y + 16 * i][x] = at(a, row + 16 * i, start + x, n);
            right[y][x + 16 * i] = at(b, start + y, column + 16 * i, n);
        }
        __syncthreads();
        for (int k = 0; k < DEPTH; k++)
            for (int i = 0; i < PATCH; i++)
                for (int j = 0; j < PATCH; j++)
                    sums[i][j] += left[y + 16 * i][k] * right[k][x + 16 * j];
        __syncthreads();
    }
    for (int i = 0; i < PATCH; i++)
        for (int j = 0; j < PATCH; j++)
            if (row + 16 * i < n && column + 16 * j < n)
                c[(size_t)(row + 16 * i) * n + column + 16 * j] = sums[i][j];
}
