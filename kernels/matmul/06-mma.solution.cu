typedef unsigned short bfloat16;

const int TILE = 16, DEPTH = 32; // a row of a tile is 64 bytes: 4 pieces of 16

// Four 8x8 matrices. Lanes 0 to 7 point to the rows of the first, lanes 8 to 15 those of the second, and so on.
__device__ void load_matrices(unsigned pairs[4], const uint4 *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
                 : "r"((unsigned)__cvta_generic_to_shared(row))
                 : "memory");
}

// Adds 16x8 sums. `a` is 16 rows of a: upper left, lower left, upper right, lower right. The others are 8 rows of b.
__device__ void mma(float sums[4], const unsigned a[4], unsigned b_left, unsigned b_right) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_left), "r"(b_right));
}

// The index of a piece in its tile.
__device__ int place(int row, int piece) {
    // Two rows cover the banks once, so the order changes with every second row.
    return 4 * row + (piece ^ row / 2 % 4);
}

// a is m x k and b is n x k. A block is one warp, and computes 16x16 elements. 16 divides m and n, and 32 divides k.
__global__ void one_warp(const bfloat16 *a, const bfloat16 *b, float *c, int m, int n, int k) {
    __shared__ uint4 a_tile[TILE * 4], b_tile[TILE * 4];
    int lane = threadIdx.x, top = blockIdx.y * TILE, left = blockIdx.x * TILE;

    float sums[2][4] = {}; // the left and the right 8 columns
    for (int first = 0; first < k; first += DEPTH) {
        for (int row = lane / 4, piece = lane % 4; row < TILE; row += 8) {
            a_tile[place(row, piece)] = *(const uint4 *)&a[(top + row) * k + first + 8 * piece];
            b_tile[place(row, piece)] = *(const uint4 *)&b[(left + row) * k + first + 8 * piece];
        }
        __syncwarp();
        for (int piece = 0; piece < 4; piece += 2) {
            unsigned from_a[4] = {}, from_b[4] = {};
            load_matrices(from_a, &a_tile[place(lane % 16, piece + lane / 16)]);
            load_matrices(from_b, &b_tile[place(lane % 16, piece + lane / 16)]);
            for (int half = 0; half < 2; half++)
                mma(sums[half], from_a, from_b[half], from_b[half + 2]);
        }
        __syncwarp();
    }
    for (int half = 0; half < 2; half++)
        for (int i = 0; i < 4; i++)
            c[(top + lane / 4 + i / 2 * 8) * n + left + 8 * half + lane % 4 * 2 + i % 2] = sums[half][i];
}
