#define DEPTH 8  // how much of k a tile holds: a multiple of 8
#define VECTOR 4 // floats of b in one copy: 1 unless 4 divides n

// Starts a copy of BYTES to shared memory. If it is not `inside` its matrix, it reads nothing and writes zeros.
template <int BYTES>
__device__ void copy_async(float *to, const float *from, bool inside) {
    unsigned address = __cvta_generic_to_shared(to), size = inside ? BYTES : 0;
    if (BYTES == 16) // only these can bypass the L1 cache
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from), "r"(size) : "memory");
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(address), "l"(from), "r"(size) : "memory");
}

// The copies that this thread has started since its last commit become a group.
__device__ void commit() {
    asm volatile("cp.async.commit_group;" ::: "memory");
}

// Waits for this thread's groups, except the newest PENDING.
template <int PENDING>
__device__ void wait_for_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

// The warps form rows of two, and a warp's lanes form 4 rows of 8. A thread computes 8 x COLUMNS elements, in squares
// of 4x4.
template <int THREADS, int COLUMNS>
struct Tiling {
    static const int HEIGHT = THREADS / 2, WIDTH = 16 * COLUMNS; // of the block's tile

    struct __align__(16) Stage {
        float a[DEPTH][HEIGHT + 4], b[DEPTH][WIDTH]; // a is transposed and padded
    };

    struct Operands {
        float4 a[2], b[COLUMNS / 4];
    };

    // To copy a tile of a, the threads form rows of 8. For a tile of b they form rows of WIDTH / 4.
    static const int A_STEP = THREADS / 8, B_STEP = THREADS / (WIDTH / 4);
    unsigned t = threadIdx.x;
    int a_row = t / 8, a_depth = t % 8, b_depth = t / (WIDTH / 4), b_column = t % (WIDTH / 4) * 4;
    int y = t / 64 * 32 + (t / 16 % 2 * 2 + t % 2) * 4, x = t / 32 % 2 * (WIDTH / 2) + t / 2 % 8 * 4;
    int top = blockIdx.y * HEIGHT, left = blockIdx.x * WIDTH;

    int m, n, k_left;
    const float *next_a[4], *next_b; // moving a pointer takes fewer instructions than computing it again
    float sums[8][COLUMNS] = {};

    __device__ Tiling(const float *a, const float *b, int m, int n, int k) : m(m), n(n), k_left(k) {
        for (int j = 0; j < 4; j++) // rows beyond the last repeat it, and are never stored
            next_a[j] = a + min(top + a_row + j * A_STEP, m - 1) * k + a_depth;
        next_b = b + b_depth * n + left + b_column;
    }

    // Starts this thread's copies for the next tiles along k, as one group.
    __device__ void start_copies(Stage &stage) {
        // A copy cannot transpose, so the floats of a go one by one.
        for (int j = 0; j < 4; j++) {
            for (int i = 0; i < DEPTH; i += 8)
                copy_async<4>(&stage.a[a_depth + i][a_row + j * A_STEP], next_a[j] + i, a_depth + i < k_left);
            next_a[j] += DEPTH;
        }
        for (int i = 0; i < DEPTH; i += B_STEP) {
            for (int s = 0; s < 4; s += VECTOR)
                copy_async<4 * VECTOR>(&stage.b[b_depth + i][b_column + s], next_b + s,
                                       b_depth + i < k_left && left + b_column + s < n);
            next_b += B_STEP * n;
        }
        k_left -= DEPTH;
        commit();
    }

    __device__ Operands read(const Stage &stage, int i) {
        Operands operands = {};
        for (int r = 0; r < 2; r++)
            operands.a[r] = *(const float4 *)&stage.a[i][y + 16 * r];
        for (int s = 0; s < COLUMNS / 4; s++)
            operands.b[s] = *(const float4 *)&stage.b[i][x + 32 * s];
        return operands;
    }

    // It goes down one column of sums and up the next. So each multiply-add has one factor in common with the one
    // before, and the SM need not read that register again.
    __device__ void multiply(const Operands &operands) {
        const float *from_a = (const float *)operands.a, *from_b = (const float *)operands.b;
#pragma unroll
        for (int s = 0; s < COLUMNS; s++)
            for (int j = 0; j < 8; j++) {
                int r = s % 2 ? 7 - j : j;
                sums[r][s] += from_a[r] * from_b[s];
            }
    }

    // Registers lie in banks too. A float4 is stored from four neighbouring registers. Adding 0 copies the sums there
    // only now, so in the main loop the compiler is free to keep a sum and its factor in different banks.
    __device__ void store(float *c) {
#pragma unroll
        for (int r = 0; r < 8; r++)
#pragma unroll
            for (int s = 0; s < COLUMNS; s += 4) {
                int row = top + y + r / 4 * 16 + r % 4, column = left + x + 8 * s;
                int room = row < m ? n - column : 0;
                float *to = c + row * n + column, *four = &sums[r][s];
                if (room > 0 && VECTOR == 4)
                    *(float4 *)to = make_float4(four[0] + 0, four[1] + 0, four[2] + 0, four[3] + 0);
                else
                    for (int j = 0; j < 4; j++)
                        if (j < room)
                            to[j] = four[j];
            }
    }
};

// While the block computes with one stage, the copies fill the other.
template <int THREADS, bool WAITS>
__global__ void __launch_bounds__(THREADS, 512 / THREADS)
    double_buffer(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ typename Tiling<THREADS, 8>::Stage stages[2];
    Tiling<THREADS, 8> own(a, b, m, n, k);

    own.start_copies(stages[0]);
    for (int first = 0, now = 0; first < k; first += DEPTH, now = 1 - now) {
        if (WAITS)
            wait_for_copies<0>();
        __syncthreads(); // this stage is full, and no thread needs the other any more
        if (first + DEPTH < k)
            own.start_copies(stages[1 - now]);
#pragma unroll
        for (int i = 0; i < DEPTH; i++)
            own.multiply(own.read(stages[now], i));
    }
    own.store(c);
}

// Larger tiles, a ring of stages, and a double buffer in registers too: a thread reads its next operands from shared
// memory before it multiplies the present ones.
template <int COLUMNS, int STAGES>
__global__ void __launch_bounds__(256, 16 / COLUMNS)
    pipeline(const float *a, const float *b, float *c, int m, int n, int k) {
    extern __shared__ float4 memory[];
    auto *stages = (typename Tiling<256, COLUMNS>::Stage *)memory;
    Tiling<256, COLUMNS> own(a, b, m, n, k);

    // Copies beyond k read nothing. They are still started, so that the count of groups never changes.
#pragma unroll 1
    for (int stage = 0; stage < STAGES; stage++)
        own.start_copies(stages[stage]);
    wait_for_copies<STAGES - 1>();
    __syncthreads();

    auto operands = own.read(stages[0], 0);
    for (int first = 0, now = 0; first < k; first += DEPTH) {
#pragma unroll
        for (int i = 1; i <= DEPTH; i++) {
            // The last operands of this stage are in registers, so it can be filled again.
            if (i == DEPTH) {
                wait_for_copies<STAGES - 2>();
                __syncthreads();
                own.start_copies(stages[now]);
                now = now == STAGES - 1 ? 0 : now + 1;
            }
            auto next = own.read(stages[now], i % DEPTH);
            own.multiply(operands);
            operands = next;
        }
    }
    wait_for_copies<0>();
    own.store(c);
}
