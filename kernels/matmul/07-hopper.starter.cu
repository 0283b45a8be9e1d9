typedef unsigned short bfloat16; // only its bits are moved here
typedef unsigned long long Barrier;

const int TILE = 64, DEPTH = 64;

struct alignas(1024) Stage {
    bfloat16 a[TILE * DEPTH], b[TILE * DEPTH];
};

// What cuda.h calls a CUtensorMap.
struct alignas(64) TensorMap {
    char opaque[128];
};

__device__ unsigned shared(const void *pointer) {
    return __cvta_generic_to_shared(pointer);
}

// A phase of the barrier ends when `arrivals` threads have arrived, and all the expected bytes have been copied.
__device__ void barrier_init(Barrier *barrier, int arrivals) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async;" ::"r"(shared(barrier)), "r"(arrivals)
                 : "memory");
}

__device__ void arrive_and_expect(Barrier *barrier, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared(barrier)), "r"(bytes) : "memory");
}

// Waits for the end of phase 0, 1, 2 and so on. The barrier knows only whether its phase is even or odd.
__device__ void wait_for_phase(Barrier *barrier, int phase) {
    asm volatile(
        "{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @!done bra again; }" ::"r"(
            shared(barrier)),
        "r"(phase & 1)
        : "memory");
}

// TMA copies the box whose corner is at `column` and `row`, and counts its bytes at the barrier.
__device__ void load_box(void *to, const TensorMap &map, int column, int row, Barrier *barrier) {
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3}], [%4];" ::"r"(shared(to)),
                 "l"(&map), "r"(column), "r"(row), "r"(shared(barrier))
                 : "memory");
}

// How wgmma finds a tile: the swizzle of 128 bytes, then the distance from one group of 8 rows to the next and the
// address, both in units of 16 bytes.
__device__ unsigned long long descriptor(const bfloat16 *tile) {
    return 1ULL << 62 | 1024ULL / 16 << 32 | 1 << 16 | (shared(tile) & 0x3ffff) / 16;
}

#define EIGHT(i)                                                                                                       \
    "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3]), "+f"(sums[i + 4]), "+f"(sums[i + 5]),      \
        "+f"(sums[i + 6]), "+f"(sums[i + 7])

// The warpgroup starts to add 64 rows of a times 64 rows of b to its sums, as one group.
__device__ void start_products(float (&sums)[32], const bfloat16 *a, const bfloat16 *b) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int i = 0; i < DEPTH; i += 16)
        asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 "
                     "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,"
                     "%26,%27,%28,%29,%30,%31},"
                     "%32, %33, 1, 1, 1, 0, 0;"
                     : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24)
                     : "l"(descriptor(a) + i / 8), "l"(descriptor(b) + i / 8));
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

__device__ void wait_for_products(float (&sums)[32]) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24)::"memory");
}

__device__ void store(const float (&sums)[32], float *c, int m, int n, int top, int left) {
#pragma unroll
    for (int i = 0; i < 32; i++) {
        int row = top + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4 + i / 2 % 2 * 8;
        int column = left + i / 4 * 8 + threadIdx.x % 4 * 2 + i % 2;
        if (row < m && column < n)
            c[row * n + column] = sums[i];
    }
}

// a is m x k and b is n x k, in boxes of 64x64. A block is one warpgroup, and has room for four stages.
__global__ void ring_of_stages(const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b, float *c,
                               int m, int n, int k) {
    extern __shared__ Stage stages[];
    __shared__ Barrier full[4];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE, steps = (k + DEPTH - 1) / DEPTH;
    for (int i = 0; i < 4 && threadIdx.x == 0; i++)
        barrier_init(&full[i], 1);
    __syncthreads();

    float sums[32] = {};
    // TODO: use the stages as a ring, so that the boxes of later steps are copied during this one.
    for (int step = 0; step < steps; step++) {
        if (threadIdx.x == 0) {
            arrive_and_expect(&full[0], sizeof(Stage));
            load_box(stages[0].a, a, step * DEPTH, top, &full[0]);
            load_box(stages[0].b, b, step * DEPTH, left, &full[0]);
        }
        wait_for_phase(&full[0], step);
        start_products(sums, stages[0].a, stages[0].b);
        wait_for_products(sums);
        __syncthreads();
    }
    store(sums, c, m, n, top, left);
}
