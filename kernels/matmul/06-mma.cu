// c = a times the transpose of b: a is m x k, and b is n x k. Each row of all three starts at a multiple of 16 bytes.
typedef unsigned short bfloat16; // only its bits are moved here

const int WIDTH = 128, DEPTH = 64; // a row of a tile is 128 bytes: 8 pieces of 16, which cover all banks

__device__ int pitch_of(int columns) {
    return (columns + 7) / 8 * 8;
}

// Where a piece of a tile lies. The swizzle gives each of 8 rows a different order of its pieces.
template <bool SWIZZLE>
__device__ bfloat16 *place(bfloat16 *tile, unsigned row, unsigned piece) {
    return tile + row * DEPTH + 8 * (SWIZZLE ? piece ^ row % 8 : piece);
}

// A copy reads only as many bytes as are left in the matrix's row, and fills the rest of the piece with zeros.
template <int THREADS, int ROWS, bool SWIZZLE>
__device__ void start_copies(bfloat16 *tile, const bfloat16 *matrix, int rows, int k, int top, int first) {
    int piece = threadIdx.x % 8, column = first + 8 * piece, bytes = 2 * max(0, min(k - column, 8));
#pragma unroll
    for (int j = 0; j < ROWS; j += THREADS / 8) {
        int row = j + threadIdx.x / 8;
        unsigned to = __cvta_generic_to_shared(place<SWIZZLE>(tile, row, piece));
        const bfloat16 *from = matrix + min(top + row, rows - 1) * pitch_of(k) + column;
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(bytes) : "memory");
    }
}

// 16 rows by 16 values of k, as four 8x8 matrices: upper left, lower left, upper right, lower right.
// Of each, lane 4 * row + pair holds that pair of that row.
struct Fragment {
    unsigned pairs[4];
};

template <bool LDMATRIX, bool SWIZZLE>
__device__ Fragment load_fragment(bfloat16 *tile, int row, int piece) {
    unsigned lane = threadIdx.x % 32;
    Fragment f = {};
    if (LDMATRIX) { // each lane gives the address of one row of one matrix, and gets its own pairs
        unsigned from = __cvta_generic_to_shared(place<SWIZZLE>(tile, row + lane % 16, piece + lane / 16));
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(f.pairs[0]), "=r"(f.pairs[1]), "=r"(f.pairs[2]), "=r"(f.pairs[3])
                     : "r"(from)
                     : "memory");
    } else { // each lane fetches its own
        for (int i = 0; i < 4; i++)
            f.pairs[i] = ((unsigned *)place<SWIZZLE>(tile, row + i % 2 * 8 + lane / 4, piece + i / 2))[lane % 4];
    }
    return f;
}

// Adds 16x8 sums of 16 products each. It takes the upper or the lower half of b's fragment.
__device__ void mma(float sums[4], const Fragment &a, const Fragment &b, int half) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a.pairs[0]), "r"(a.pairs[1]), "r"(a.pairs[2]), "r"(a.pairs[3]), "r"(b.pairs[half]),
          "r"(b.pairs[half + 2]));
}

__device__ void store_pair(bfloat16 *c, int m, int n, int row, int column, const float *sums) {
    unsigned pair = 0;
    asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(sums[0]), "f"(sums[1]));
    bfloat16 *to = c + row * pitch_of(n) + column;
    if (row < m && column + 1 < n)
        *(unsigned *)to = pair;
    else if (row < m && column < n)
        *to = pair;
}

// The warps form rows of two, and each computes 64x64 elements.
template <int THREADS, bool LDMATRIX, bool SWIZZLE, int STAGES>
__global__ void __launch_bounds__(THREADS)
    by_mma(const bfloat16 *a, const bfloat16 *b, bfloat16 *c, int m, int n, int k) {
    const int HEIGHT = THREADS;
    extern __shared__ __align__(128) bfloat16 memory[];
    auto a_tile = [](int step) { return memory + step % STAGES * (HEIGHT + WIDTH) * DEPTH; };
    auto b_tile = [&](int step) { return a_tile(step) + HEIGHT * DEPTH; };
    int lane = threadIdx.x % 32, y = threadIdx.x / 64 * 64, x = threadIdx.x / 32 % 2 * 64;
    int top = blockIdx.y * HEIGHT, left = blockIdx.x * WIDTH;

    // The copies run STAGES - 1 steps ahead of the products.
    float sums[4][8][4] = {};
#pragma unroll 1
    for (int ahead = 0, step = 1 - STAGES; step * DEPTH < k; ahead++, step++) {
        asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
        __syncthreads();
        if (ahead * DEPTH < k) {
            start_copies<THREADS, HEIGHT, SWIZZLE>(a_tile(ahead), a, m, k, top, ahead * DEPTH);
            start_copies<THREADS, WIDTH, SWIZZLE>(b_tile(ahead), b, n, k, left, ahead * DEPTH);
        }
        asm volatile("cp.async.commit_group;" ::: "memory");
        if (step < 0)
            continue;

#pragma unroll
        for (int piece = 0; piece < 8; piece += 2) {
            Fragment from_a[4] = {}, from_b[4] = {};
            for (int i = 0; i < 4; i++) {
                from_a[i] = load_fragment<LDMATRIX, SWIZZLE>(a_tile(step), y + 16 * i, piece);
                from_b[i] = load_fragment<LDMATRIX, SWIZZLE>(b_tile(step), x + 16 * i, piece);
            }
            for (int r = 0; r < 4; r++)
                for (int s = 0; s < 8; s++)
                    mma(sums[r][s], from_a[r], from_b[s / 2], s % 2);
        }
    }

    // Of each 16x8 result, a lane has one pair in the upper half and the same pair in the lower.
#pragma unroll
    for (int r = 0; r < 8; r++)
#pragma unroll
        for (int s = 0; s < 8; s++)
            store_pair(c, m, n, top + y + 8 * r + lane / 4, left + x + 8 * s + lane % 4 * 2,
                       &sums[r / 2][s][r % 2 * 2]);
}
