// c = a times the transpose of b: a is m x k, and b is n x k. The kernels come after the instructions that they use.
typedef unsigned short bfloat16; // only its bits are moved here
typedef unsigned long long Barrier;

const int WIDTH = 256, DEPTH = 64; // of a tile. A warpgroup has 64 of its rows.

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

// The warpgroup starts to add 64 rows of a times 256 rows of b to its sums, as one group.
__device__ void start_products(float (&sums)[128], const bfloat16 *a, const bfloat16 *b) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int i = 0; i < DEPTH; i += 16)
        asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 "
                     "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,"
                     "%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,"
                     "%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,"
                     "%74,%75,%76,%77,%78,%79,%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,"
                     "%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111,%112,%113,%114,%115,%116,"
                     "%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127},"
                     "%128, %129, 1, 1, 1, 0, 0;"
                     : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24), EIGHT(32), EIGHT(40), EIGHT(48), EIGHT(56), EIGHT(64),
                       EIGHT(72), EIGHT(80), EIGHT(88), EIGHT(96), EIGHT(104), EIGHT(112), EIGHT(120)
                     : "l"(descriptor(a) + i / 8), "l"(descriptor(b) + i / 8));
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits for all groups but the newest PENDING. The empty statements keep the compiler from using a sum earlier.
template <int PENDING>
__device__ void wait_for_products(float (&sums)[128]) {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
#pragma unroll
    for (int i = 0; i < 128; i += 8)
        if (PENDING == 0)
            asm volatile("" : EIGHT(i)::"memory");
}

__device__ unsigned rounded_pair(const float *sums) {
    unsigned pair = 0;
    asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(sums[0]), "f"(sums[1]));
    return pair;
}

// Each warp has 16 rows, and its lanes hold them as mma.sync does.
__device__ void store_by_lanes(const float (&sums)[128], bfloat16 *c, int m, int n, int top, int left) {
    int row = top + threadIdx.x % 128 / 32 * 16 + threadIdx.x % 32 / 4, column = left + threadIdx.x % 4 * 2;
    int pitch = (n + 7) / 8 * 8;
#pragma unroll
    for (int lower = 0; lower < 2; lower++, row += 8) {
        bfloat16 *to = c + row * pitch + column;
        int room = row < m ? n - column : 0;
#pragma unroll
        for (int x = 0; x < WIDTH; x += 8) {
            unsigned pair = rounded_pair(&sums[x / 2 + 2 * lower]);
            if (x + 1 < room)
                *(unsigned *)(to + x) = pair;
            if (x + 1 == room)
                to[x] = pair;
        }
    }
}

template <int GROUPS>
struct alignas(1024) Stage { // the swizzle's pattern starts again at each multiple of 1024 bytes
    bfloat16 a[GROUPS][64 * DEPTH], b[WIDTH * DEPTH];
};

extern __shared__ __align__(1024) char memory[];

// One stage: the block loads, waits, multiplies and waits.
template <int GROUPS>
__global__ void __launch_bounds__(128 * GROUPS)
    one_stage(const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b, bfloat16 *c, int m, int n,
              int k) {
    __shared__ Barrier full;
    Stage<GROUPS> &stage = *(Stage<GROUPS> *)memory;
    int group = threadIdx.x / 128, top = blockIdx.y * 64 * GROUPS, left = blockIdx.x * WIDTH;
    if (threadIdx.x == 0)
        barrier_init(&full, 1);

    float sums[128] = {};
    for (int step = 0; step * DEPTH < k; step++) {
        __syncthreads(); // no thread needs the tiles any more
        if (threadIdx.x == 0) {
            arrive_and_expect(&full, sizeof stage);
            load_box(stage.a, a, step * DEPTH, top, &full);
            load_box(stage.b, b, step * DEPTH, left, &full);
        }
        wait_for_phase(&full, step);
        start_products(sums, stage.a[group], stage.b);
        wait_for_products<0>(sums);
    }
    store_by_lanes(sums, c, m, n, top + 64 * group, left);
}

// A ring of stages between one producer thread and two consumer warpgroups, in a cluster of BLOCKS blocks. Each thread
// has its own copy, and counts the stages that it has been through.
template <int STAGES, int BLOCKS>
struct Ring {
    Stage<2> *stages = (Stage<2> *)memory;
    Barrier *full, *empty;
    unsigned rank = blockIdx.x % BLOCKS, count = 0;

    __device__ Ring(Barrier (&barriers)[2][STAGES]) : full(barriers[0]), empty(barriers[1]) {
        for (int i = 0; i < STAGES && threadIdx.x == 0; i++) {
            barrier_init(&full[i], 1);
            barrier_init(&empty[i], 8 * BLOCKS); // every consumer warp of the cluster
        }
        meet();
    }

    __device__ void meet() {
        if (BLOCKS == 1)
            __syncthreads();
        else
            asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
    }

    // The blocks of a cluster need the same tile of b. Each loads a part of it, and TMA writes that to all of them.
    __device__ void load_part_for_all(bfloat16 *tile, const TensorMap &b, int column, int row, Barrier *barrier) {
        int part = rank * (WIDTH / BLOCKS);
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
                     "[%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared(tile + part * DEPTH)),
                     "l"(&b), "r"(column), "r"(row + part), "r"(shared(barrier)), "h"((short)((1 << BLOCKS) - 1))
                     : "memory");
    }

    __device__ void produce(const TensorMap &a, const TensorMap &b, int k, int top, int left) {
#pragma unroll 1
        for (int first = 0; first < k; first += DEPTH, count++) {
            int i = count % STAGES;
            wait_for_phase(&empty[i], count / STAGES - 1); // phase -1 counts as ended
            arrive_and_expect(&full[i], sizeof stages[i]);
            load_box(stages[i].a, a, first, top, &full[i]);
            if (BLOCKS == 1)
                load_box(stages[i].b, b, first, left, &full[i]);
            else
                load_part_for_all(stages[i].b, b, first, left, &full[i]);
        }
    }

    // Lane 0 tells block 0 of the cluster that this warp is done with the stage, and lane 1 tells block 1.
    __device__ void release(int i) {
        unsigned lane = threadIdx.x % 32, barrier = shared(&empty[i]);
        if (lane < BLOCKS && BLOCKS == 1)
            asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(barrier) : "memory");
        else if (lane < BLOCKS)
            asm volatile("{ .reg .b32 far; mapa.shared::cluster.u32 far, %0, %1;"
                         "mbarrier.arrive.shared::cluster.b64 _, [far]; }" ::"r"(barrier),
                         "r"(lane)
                         : "memory");
    }

    // The next products start before the last have ended, so the tensor cores always have work.
    __device__ void consume(float (&sums)[128], int group, int k) {
        __builtin_assume(k > 0); // if the loop could be skipped, the assembler would wait after each wgmma
#pragma unroll 1
        for (int first = 0; first < k; first += DEPTH, count++) {
            int i = count % STAGES;
            wait_for_phase(&full[i], count / STAGES);
            start_products(sums, stages[i].a[group], stages[i].b);
            wait_for_products<1>(sums);
            if (first > 0)
                release((count - 1) % STAGES);
        }
        wait_for_products<0>(sums);
        release((count - 1) % STAGES);
    }
};

// The shuffle shows the compiler that the whole warp has one value, so descriptors can stay in uniform registers.
__device__ int warpgroup() {
    return __shfl_sync(0xffffffff, threadIdx.x / 128, 0);
}

const int PRODUCER = 256, THREADS = PRODUCER + 32; // two warpgroups, and one more warp

template <int STAGES>
__global__ void __launch_bounds__(THREADS)
    specialized(const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b, bfloat16 *c, int m, int n,
                int k) {
    __shared__ Barrier barriers[2][STAGES];
    Ring<STAGES, 1> ring(barriers);
    int group = warpgroup(), top = blockIdx.y * 128, left = blockIdx.x * WIDTH;
    if (group < 2) {
        float sums[128] = {};
        ring.consume(sums, group, k);
        store_by_lanes(sums, c, m, n, top + 64 * group, left);
    } else if (threadIdx.x == PRODUCER) {
        ring.produce(a, b, k, top, left);
    }
}

// TMA stores a warpgroup's results as four boxes of 64x64, through two buffers, while the next tile begins.
__device__ void store_by_tma(const float (&sums)[128], unsigned *buffers, const TensorMap &c, int group, int top,
                             int left) {
    unsigned t = threadIdx.x % 128, row = t / 32 * 16 + t % 32 / 4;
#pragma unroll
    for (int box = 0; box < 4; box++) {
        unsigned *buffer = buffers + box % 2 * 64 * 32;
        if (t == 0)
            asm volatile("cp.async.bulk.wait_group.read 1;" ::: "memory");
        asm volatile("bar.sync %0, 128;" ::"r"(1 + group) : "memory"); // a barrier for this warpgroup alone
#pragma unroll
        for (int i = 0; i < 16; i++)
            buffer[(row + i % 2 * 8) * 32 + (i / 2 ^ row % 8) * 4 + t % 4] = rounded_pair(&sums[32 * box + 2 * i]);
        // TMA sees ordinary stores only after this fence.
        asm volatile("fence.proxy.async.shared::cta; bar.sync %0, 128;" ::"r"(1 + group) : "memory");
        if (t == 0)
            asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
                         "cp.async.bulk.commit_group;" ::"l"(&c),
                         "r"(left + 64 * box), "r"(top), "r"(shared(buffer))
                         : "memory");
    }
}

// One block for each SM, which computes many tiles. The tiles of a cluster's blocks lie one above the other.
template <int STAGES, int BLOCKS>
__global__ void __launch_bounds__(THREADS) __cluster_dims__(BLOCKS)
    persistent(const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b,
               const __grid_constant__ TensorMap c_map, bfloat16 *c, int m, int n, int k) {
    __shared__ Barrier barriers[2][STAGES];
    Ring<STAGES, BLOCKS> ring(barriers);
    int group = warpgroup(), down = (m - 1) / (128 * BLOCKS) + 1, across = (n - 1) / WIDTH + 1;

    // Tiles are numbered down the columns of a band of 2048 rows. So the tiles that are computed at the same time
    // form a square, and their inputs stay in the L2 cache.
    auto corner = [&](int tile) {
        const int BAND = 16 / BLOCKS;
        int start = tile / (BAND * across) * BAND, height = min(BAND, down - start), rest = tile - start * across;
        return make_int2(rest / height * WIDTH, ((start + rest % height) * BLOCKS + ring.rank) * 128);
    };
    if (group < 2) {
        unsigned *buffers = (unsigned *)(ring.stages + STAGES) + group * 2 * 64 * 32;
        for (int tile = blockIdx.x / BLOCKS; tile < down * across; tile += gridDim.x / BLOCKS) {
            float sums[128] = {};
            ring.consume(sums, group, k);
            int2 at = corner(tile);
            if (n % 8 == 0) // TMA writes 16 bytes at a time, even past the end of a row
                store_by_tma(sums, buffers, c_map, group, at.y + 64 * group, at.x);
            else
                store_by_lanes(sums, c, m, n, at.y + 64 * group, at.x);
        }
        asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
    } else if (threadIdx.x == PRODUCER) {
        for (int tile = blockIdx.x / BLOCKS; tile < down * across; tile += gridDim.x / BLOCKS)
            ring.produce(a, b, k, corner(tile).y, corner(tile).x);
    }
    ring.meet(); // a block must not end while another may still arrive at its barriers
}
