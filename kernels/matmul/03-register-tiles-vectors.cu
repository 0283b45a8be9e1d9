const int TILE = 128, DEPTH = 8, THREADS = 256; // each thread computes 8x8 elements, as four squares of 4x4

// Four neighbours in a row, and 0 for those outside the matrix. A float4 must lie at a multiple of 16 bytes.
__device__ float4 load_four(const float *matrix, int rows, int columns, int row, int column) {
    int room = row < rows ? columns - column : 0;
    const float *at = matrix + row * columns + column;
    if (room > 0 && columns % 4 == 0)
        return *(const float4 *)at;
    return make_float4(room > 0 ? at[0] : 0, room > 1 ? at[1] : 0, room > 2 ? at[2] : 0, room > 3 ? at[3] : 0);
}

__device__ void store_four(float *matrix, int rows, int columns, int row, int column, const float *four) {
    int room = row < rows ? columns - column : 0;
    float *at = matrix + row * columns + column;
    if (room > 0 && columns % 4 == 0)
        *(float4 *)at = make_float4(four[0], four[1], four[2], four[3]);
    else
        for (int i = 0; i < 4; i++)
            if (i < room)
                at[i] = four[i];
}

// One load from shared memory fills four registers.
__device__ void read_four(float *registers, const float *cells) {
    float4 four = *(const float4 *)cells;
    registers[0] = four.x, registers[1] = four.y, registers[2] = four.z, registers[3] = four.w;
}

template <bool WARP_TILES>
__global__ void __launch_bounds__(THREADS, 2) vectors(const float *a, const float *b, float *c, int m, int n, int k) {
    // The tile of a is transposed, so that a thread's four rows are neighbours too. The padding is for its stores.
    __shared__ __align__(16) float a_tile[DEPTH][TILE + 4], b_tile[DEPTH][TILE];
    int t = threadIdx.x, warp = t / 32, lane = t % 32;
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;

    // Where the thread's first square lies, and how far it is to its others. Without warp tiles, a warp's lanes form
    // 2 rows of 16. With them they form 4 rows of 8, and the warp has a tile of 32x64 to itself.
    int y = WARP_TILES ? warp / 2 * 32 + (lane / 16 * 2 + lane % 2) * 4 : t / 16 * 4;
    int x = WARP_TILES ? warp % 2 * 64 + lane / 2 % 8 * 4 : t % 16 * 4;
    const int DOWN = WARP_TILES ? 16 : 64, ACROSS = WARP_TILES ? 32 : 64;

    float sums[8][8] = {};
    for (int first = 0; first < k; first += DEPTH) {
        // Each thread loads 16 bytes of each tile.
        int row = t / 2, depth = t % 2 * 4;
        float4 of_a = load_four(a, m, k, top + row, first + depth);
        float4 of_b = load_four(b, k, n, first + warp, left + 4 * lane);
        a_tile[depth][row] = of_a.x, a_tile[depth + 1][row] = of_a.y;
        a_tile[depth + 2][row] = of_a.z, a_tile[depth + 3][row] = of_a.w;
        *(float4 *)&b_tile[warp][4 * lane] = of_b;
        __syncthreads();

        // Four loads are enough for 64 multiply-adds.
#pragma unroll
        for (int i = 0; i < DEPTH; i++) {
            float from_a[8] = {}, from_b[8] = {};
            for (int half = 0; half < 2; half++) {
                read_four(from_a + 4 * half, &a_tile[i][y + half * DOWN]);
                read_four(from_b + 4 * half, &b_tile[i][x + half * ACROSS]);
            }
            for (int r = 0; r < 8; r++)
                for (int s = 0; s < 8; s++)
                    sums[r][s] += from_a[r] * from_b[s];
        }
        __syncthreads();
    }

#pragma unroll
    for (int r = 0; r < 8; r++)
        for (int half = 0; half < 2; half++)
            store_four(c, m, n, top + y + r / 4 * DOWN + r % 4, left + x + half * ACROSS, &sums[r][4 * half]);
}
