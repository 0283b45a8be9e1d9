const int DEPTH = 8; // how much of k a tile holds

// Each of W x H threads computes ROWS x COLUMNS elements of c. They lie H rows and W columns apart, so that
// neighbouring threads still have neighbouring elements.
template <int W, int H, int ROWS, int COLUMNS>
__global__ void register_tiles(const float *a, const float *b, float *c, int m, int n, int k) {
    const int HEIGHT = H * ROWS, WIDTH = W * COLUMNS; // of the block's tile
    __shared__ float a_tile[HEIGHT][DEPTH], b_tile[DEPTH][WIDTH];
    int x = threadIdx.x, y = threadIdx.y;
    int top = blockIdx.y * HEIGHT, left = blockIdx.x * WIDTH;

    // The loops over this array are unrolled, so it can stay in registers.
    float sums[ROWS][COLUMNS] = {};
    for (int first = 0; first < k; first += DEPTH) {
        // The tiles no longer have the block's shape: the threads divide their cells among them.
        for (int cell = y * W + x; cell < HEIGHT * DEPTH; cell += W * H) {
            int row = cell / DEPTH, i = cell % DEPTH;
            a_tile[row][i] = top + row < m && first + i < k ? a[(top + row) * k + first + i] : 0;
        }
        for (int cell = y * W + x; cell < DEPTH * WIDTH; cell += W * H) {
            int i = cell / WIDTH, column = cell % WIDTH;
            b_tile[i][column] = first + i < k && left + column < n ? b[(first + i) * n + left + column] : 0;
        }
        __syncthreads();

        // The compiler loads each value once: ROWS + COLUMNS loads are enough for ROWS * COLUMNS multiply-adds.
#pragma unroll 2
        for (int i = 0; i < DEPTH; i++)
            for (int r = 0; r < ROWS; r++)
                for (int s = 0; s < COLUMNS; s++)
                    sums[r][s] += a_tile[y + r * H][i] * b_tile[i][x + s * W];
        __syncthreads();
    }

    for (int r = 0; r < ROWS; r++)
        for (int s = 0; s < COLUMNS; s++)
            if (top + y + r * H < m && left + x + s * W < n)
                c[(top + y + r * H) * n + left + x + s * W] = sums[r][s];
}
