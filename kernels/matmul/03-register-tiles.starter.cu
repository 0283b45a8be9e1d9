const int TILE = 64, DEPTH = 8, SIDE = 16; // a block of SIDE x SIDE threads computes TILE x TILE distances

// tile[i][p] becomes coordinate first + i of point start + p, or 0 if there is none. All threads must call it.
__device__ void load_tile(float tile[DEPTH][TILE + 4], const float *points, int count, int k, int start, int first) {
    for (int cell = threadIdx.y * SIDE + threadIdx.x; cell < TILE * DEPTH; cell += SIDE * SIDE) {
        int p = cell / DEPTH, i = cell % DEPTH;
        tile[i][p] = start + p < count && first + i < k ? points[(start + p) * k + first + i] : 0;
    }
}

// a holds m points and b holds n, each with k coordinates. c[row][column] is the squared distance between two of them.
__global__ void distances(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ __align__(16) float a_tile[DEPTH][TILE + 4], b_tile[DEPTH][TILE + 4];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;

    // TODO: compute the thread's 16 distances together, and not one after another.
    for (int y = threadIdx.y; y < TILE; y += SIDE)
        for (int x = threadIdx.x; x < TILE; x += SIDE) {
            float sum = 0;
            for (int first = 0; first < k; first += DEPTH) {
                load_tile(a_tile, a, m, k, top, first);
                load_tile(b_tile, b, n, k, left, first);
                __syncthreads();
                for (int i = 0; i < DEPTH; i++) {
                    float difference = a_tile[i][y] - b_tile[i][x];
                    sum += difference * difference;
                }
                __syncthreads();
            }
            if (top + y < m && left + x < n)
                c[(top + y) * n + left + x] = sum;
        }
}
