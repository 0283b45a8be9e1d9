#include <cuda_fp16.h>
#include <math.h>

// The lesson sets WARPS for a block, STRIPS of 16 queries for a warp, KEYS for a tile, and 1 or 2 STAGES.
//
// Of a 16x8 result of mma, a lane holds four elements: columns 2 * (lane % 4) and the next, of row lane / 4 in [0]
// and [1], and of the row 8 below in [2] and [3]. So a row lies in four neighbouring lanes.
const int DIM = 64;
const int PITCH = DIM + 8;               // with this padding the 8 rows of an ldmatrix lie in different banks
const float SCALE = 0.125f * 1.4426950f; // 1 / sqrt(DIM), times log2(e) because the hardware has powers of 2

struct Tile {
    half keys[KEYS][PITCH], values[KEYS][PITCH];
};

// What a lane keeps of a strip, from the first tile to the last.
struct Strip {
    unsigned queries[DIM / 16][4];
    float mixed[DIM / 8][4];
    float top[2], sum[2]; // of its two rows; the sums are of this lane's columns only
};

__device__ unsigned shared_address(const void *pointer) {
    return __cvta_generic_to_shared(pointer);
}

__device__ void copy_16_bytes(half *to, const half *from) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from) : "memory");
}

__device__ void load_fragments(unsigned (&b)[4], const half *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(b[0]), "=r"(b[1]), "=r"(b[2]), "=r"(b[3])
                 : "r"(shared_address(row))
                 : "memory");
}

__device__ void load_transposed(unsigned (&b)[4], const half *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(b[0]), "=r"(b[1]), "=r"(b[2]), "=r"(b[3])
                 : "r"(shared_address(row))
                 : "memory");
}

// c += a * b, for 16x16 times 16x8.
__device__ void mma(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__device__ float power_of_2(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

__device__ unsigned two_halves(float low, float high) {
    half2 both = __floats2half2_rn(low, high);
    return *(unsigned *)&both;
}

// Rows past the end repeat the last one. The mask gives them a weight of 0, but 0 times garbage could be NaN.
__device__ void start_copy(Tile &tile, const half *k, const half *v, int first, int n) {
#pragma unroll
    for (int done = 0; done < KEYS; done += 4 * WARPS) {
        int row = done + threadIdx.x / 8, column = threadIdx.x % 8 * 8;
        int from = min(first + row, n - 1) * DIM + column;
        copy_16_bytes(&tile.keys[row][column], k + from);
        copy_16_bytes(&tile.values[row][column], v + from);
    }
}

// The queries times the tile's keys. Each fragment of keys serves all strips.
__device__ void score_tile(float (&scores)[STRIPS][KEYS / 8][4], const Strip (&strips)[STRIPS], const Tile &tile) {
    int lane = threadIdx.x % 32;
#pragma unroll
    for (int d = 0; d < DIM / 16; d++)
#pragma unroll
        for (int j = 0; j < KEYS / 16; j++) {
            unsigned b[4];
            load_fragments(b, &tile.keys[16 * j + lane / 16 * 8 + lane % 8][16 * d + lane / 8 % 2 * 8]);
#pragma unroll
            for (int s = 0; s < STRIPS; s++) {
                mma(scores[s][2 * j], strips[s].queries[d], b[0], b[1]);
                mma(scores[s][2 * j + 1], strips[s].queries[d], b[2], b[3]);
            }
        }
}

// `query` and `key` belong to the lane's first element.
__device__ void mask(float (&scores)[KEYS / 8][4], int query, int key, int n, int causal) {
#pragma unroll
    for (int i = 0; i < KEYS / 2; i++) {
        int last = causal ? min(query + i / 2 % 2 * 8, n - 1) : n - 1;
        if (key + i / 4 * 8 + i % 2 > last)
            scores[i / 4][i % 4] = -INFINITY;
    }
}

// Online softmax for a whole tile at once, which turns its scores into weights. Every query sees key 0, so `top` is
// finite from the first tile on.
__device__ void weigh(float (&scores)[KEYS / 8][4], Strip &strip) {
#pragma unroll
    for (int r = 0; r < 2; r++) {
        float top = strip.top[r];
#pragma unroll
        for (int j = 0; j < KEYS / 8; j++)
            top = fmaxf(top, fmaxf(scores[j][2 * r], scores[j][2 * r + 1]));
        top = fmaxf(top, __shfl_xor_sync(0xffffffff, top, 1));
        top = fmaxf(top, __shfl_xor_sync(0xffffffff, top, 2));

        float shrink = power_of_2((strip.top[r] - top) * SCALE);
        strip.top[r] = top;
        strip.sum[r] *= shrink;
#pragma unroll
        for (int i = 0; i < DIM / 4; i++)
            strip.mixed[i / 2][2 * r + i % 2] *= shrink;
#pragma unroll
        for (int i = 0; i < KEYS / 4; i++) {
            float &score = scores[i / 2][2 * r + i % 2];
            score = power_of_2(fmaf(score, SCALE, -top * SCALE));
            strip.sum[r] += score;
        }
    }
}

// The weights times the tile's values. Two 16x8 results lie in the lanes just as a 16x16 left operand must.
__device__ void mix_tile(Strip (&strips)[STRIPS], const float (&weights)[STRIPS][KEYS / 8][4], const Tile &tile) {
    int lane = threadIdx.x % 32;
#pragma unroll
    for (int j = 0; j < KEYS / 16; j++) {
        unsigned a[STRIPS][4];
#pragma unroll
        for (int i = 0; i < 4 * STRIPS; i++) {
            const float *pair = &weights[i / 4][2 * j + i / 2 % 2][i % 2 * 2];
            a[i / 4][i % 4] = two_halves(pair[0], pair[1]);
        }
#pragma unroll
        for (int d = 0; d < DIM / 16; d++) {
            unsigned b[4];
            load_transposed(b, &tile.values[16 * j + lane % 16][16 * d + lane / 16 * 8]);
#pragma unroll
            for (int s = 0; s < STRIPS; s++) {
                mma(strips[s].mixed[2 * d], a[s], b[0], b[1]);
                mma(strips[s].mixed[2 * d + 1], a[s], b[2], b[3]);
            }
        }
    }
}

__device__ void start_strip(Strip &strip, const half *q, int query, int n) {
    strip = {{}, {}, {-INFINITY, -INFINITY}, {0, 0}};
#pragma unroll
    for (int i = 0; i < DIM / 4; i++) {
        int row = min(query + i % 2 * 8, n - 1), column = i / 2 * 8 + threadIdx.x % 4 * 2;
        strip.queries[i / 4][i % 4] = *(const unsigned *)&q[row * DIM + column];
    }
}

__device__ void store_strip(const Strip &strip, half *out, int query, int n) {
#pragma unroll
    for (int r = 0; r < 2; r++) {
        float sum = strip.sum[r];
        sum += __shfl_xor_sync(0xffffffff, sum, 1);
        sum += __shfl_xor_sync(0xffffffff, sum, 2);
        float scale = 1 / sum;
        int row = query + 8 * r;
#pragma unroll
        for (int d = 0; d < DIM / 8; d++)
            if (row < n)
                *(unsigned *)&out[row * DIM + 8 * d + threadIdx.x % 4 * 2] =
                    two_halves(strip.mixed[d][2 * r] * scale, strip.mixed[d][2 * r + 1] * scale);
    }
}

// The plan of attention_tiled, with both products on the tensor cores. blockIdx.y is the head.
__global__ void __launch_bounds__(32 * WARPS)
    attention_mma(const half *q, const half *k, const half *v, half *out, int n, int causal) {
    extern __shared__ __align__(16) Tile tiles[];
    const int QUERIES = 16 * STRIPS * WARPS;
    size_t head = (size_t)blockIdx.y * n * DIM;
    q += head, k += head, v += head, out += head;
    int lane = threadIdx.x % 32, block_query = blockIdx.x * QUERIES;
    int query = block_query + threadIdx.x / 32 * 16 * STRIPS + lane / 4;
    int end = causal ? min(block_query + QUERIES, n) : n;

    start_copy(tiles[0], k, v, 0, n);
    Strip strips[STRIPS];
#pragma unroll
    for (int s = 0; s < STRIPS; s++)
        start_strip(strips[s], q, query + 16 * s, n);

    for (int first = 0, stage = 0; first < end; first += KEYS, stage = (stage + 1) % STAGES) {
        // After this barrier the tile has arrived, and all warps are done with the one before.
        asm volatile("cp.async.wait_all;" ::: "memory");
        __syncthreads();
        bool has_next = first + KEYS < end;
        if (STAGES == 2 && has_next)
            start_copy(tiles[1 - stage], k, v, first + KEYS, n);

        float scores[STRIPS][KEYS / 8][4] = {};
        score_tile(scores, strips, tiles[stage]);
        if (first + KEYS > (causal ? block_query : n)) {
#pragma unroll
            for (int s = 0; s < STRIPS; s++)
                mask(scores[s], query + 16 * s, first + lane % 4 * 2, n, causal);
        }
#pragma unroll
        for (int s = 0; s < STRIPS; s++)
            weigh(scores[s], strips[s]);
        mix_tile(strips, scores, tiles[stage]);

        if (STAGES == 1 && has_next) {
            __syncthreads();
            start_copy(tiles[0], k, v, first + KEYS, n);
        }
    }

#pragma unroll
    for (int s = 0; s < STRIPS; s++)
        store_strip(strips[s], out, query + 16 * s, n);
}
