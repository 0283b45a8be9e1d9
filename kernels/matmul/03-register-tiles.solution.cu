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

    float sums[4][4] = {};
    for (int first = 0; first < k; first += DEPTH) {
        load_tile(a_tile, a, m, k, top, first);
        load_tile(b_tile, b, n, k, left, first);
        __syncthreads();
        for (int i = 0; i < DEPTH; i++)
            for (int r = 0; r < 4; r++)
                for (int s = 0; s < 4; s++) {
                    float difference = a_tile[i][threadIdx.y + r * SIDE] - b_tile[i][threadIdx.x + s * SIDE];
                    sums[r][s] += difference * difference;
                }
        __syncthreads();
    }
    for (int r = 0; r < 4; r++)
        for (int s = 0; s < 4; s++) {
            int row = top + threadIdx.y + r * SIDE, column = left + threadIdx.x + s * SIDE;
            if (row < m && column < n)
                c[row * n + column] = sums[r][s];
        }
}
