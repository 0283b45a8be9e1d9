#include <cuda_fp16.h>
#include <math.h>

// q, k, v and out have n rows of DIM for each head, one head after another.
const int DIM = 64;
const float SCALE = 0.125f; // 1 / sqrt(DIM)

// First launch: a tiled matrix product, with a block of 16x16. blockIdx.z is the head.
__global__ void score_all(const half *q, const half *k, float *scores, int n, int causal) {
    __shared__ float queries[16][DIM + 1], keys[16][DIM + 1];
    int x = threadIdx.x, y = threadIdx.y;
    size_t head = (size_t)blockIdx.z * n;
    for (int d = x; d < DIM; d += 16) {
        queries[y][d] = q[(head + min(blockIdx.y * 16 + y, n - 1)) * DIM + d];
        keys[y][d] = k[(head + min(blockIdx.x * 16 + y, n - 1)) * DIM + d];
    }
    __syncthreads();

    float score = 0;
    for (int d = 0; d < DIM; d++)
        score += queries[y][d] * keys[x][d];
    int query = blockIdx.y * 16 + y, key = blockIdx.x * 16 + x;
    if (query < n && key < n)
        scores[(head + query) * n + key] = causal && key > query ? -INFINITY : score * SCALE;
}

// Second launch: softmax in place, with a block of one warp for each row.
__global__ void softmax_rows(float *scores, int n) {
    float *row = scores + (size_t)blockIdx.x * n;
    float top = -INFINITY, sum = 0;
    for (int key = threadIdx.x; key < n; key += 32)
        top = fmaxf(top, row[key]);
    for (int distance = 16; distance > 0; distance /= 2)
        top = fmaxf(top, __shfl_xor_sync(0xffffffff, top, distance));
    for (int key = threadIdx.x; key < n; key += 32)
        sum += __expf(row[key] - top);
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, distance);
    float scale = 1 / sum;
    for (int key = threadIdx.x; key < n; key += 32)
        row[key] = __expf(row[key] - top) * scale;
}

// Third launch: the weights times v. A block is DIM threads wide, and blockIdx.y is the head.
__global__ void mix_values(const float *weights, const half *v, half *out, int n) {
    int d = threadIdx.x, query = blockIdx.x * blockDim.y + threadIdx.y;
    size_t head = (size_t)blockIdx.y * n;
    if (query >= n)
        return;
    float sum = 0;
    for (int key = 0; key < n; key++)
        sum += weights[(head + query) * n + key] * (float)v[(head + key) * DIM + d];
    out[(head + query) * DIM + d] = sum;
}

// One launch, with a thread for each query. A score is never stored: it stays in a register until it is used.
__global__ void attention_tiled(const half *q, const half *k, const half *v, half *out, int n, int causal) {
    const int TILE = 32;
    __shared__ __align__(16) float keys[TILE][DIM], values[TILE][DIM];
    size_t head = (size_t)blockIdx.y * n * DIM;
    int query = blockIdx.x * blockDim.x + threadIdx.x;

    // A thread with no query must still load the tiles, so it repeats the last query and stores nothing.
    float own[DIM], mixed[DIM] = {}, top = -INFINITY, sum = 0;
#pragma unroll
    for (int d = 0; d < DIM; d++)
        own[d] = (float)q[head + min(query, n - 1) * DIM + d] * SCALE;

    // With the mask, no query of this block sees a key past the block's end.
    int end = causal ? min((blockIdx.x + 1) * blockDim.x, n) : n;
    for (int first = 0; first < end; first += TILE) {
        int count = min(TILE, end - first);
        for (int i = threadIdx.x; i < count * DIM; i += blockDim.x) {
            keys[i / DIM][i % DIM] = k[head + first * DIM + i];
            values[i / DIM][i % DIM] = v[head + first * DIM + i];
        }
        __syncthreads();

        int visible = causal ? min(count, query - first + 1) : count;
        for (int j = 0; j < visible; j++) {
            float score = 0;
#pragma unroll
            for (int d = 0; d < DIM; d++)
                score += own[d] * keys[j][d];

            // Online softmax: a new maximum shrinks all that has been added up so far.
            if (score > top) {
                float shrink = __expf(top - score);
                top = score;
                sum *= shrink;
#pragma unroll
                for (int d = 0; d < DIM; d++)
                    mixed[d] *= shrink;
            }
            float weight = __expf(score - top);
            sum += weight;
#pragma unroll
            for (int d = 0; d < DIM; d++)
                mixed[d] += weight * values[j][d];
        }
        __syncthreads();
    }

    if (query < n) {
        float scale = 1 / sum;
#pragma unroll
        for (int d = 0; d < DIM; d++)
            out[head + query * DIM + d] = mixed[d] * scale;
    }
}
