#include <math.h>

const int DIM = 16, TILE = 32;
const float SCALE = 0.25f;

// A thread for each query of one head.
__global__ void window_attention(const float *q, const float *k, const float *v, float *out, int n, int window) {
    __shared__ float keys[TILE][DIM], values[TILE][DIM];
    int block_query = blockIdx.x * blockDim.x, query = block_query + threadIdx.x;

    float own[DIM], mixed[DIM] = {}, top = -INFINITY, sum = 0;
    for (int d = 0; d < DIM; d++)
        own[d] = q[min(query, n - 1) * DIM + d] * SCALE;

    // The range of tiles is the same for the whole block, because of the barriers.
    int start = max(block_query - window + 1, 0);
    int end = min(block_query + blockDim.x, n);
    for (int first = start; first < end; first += TILE) {
        int count = min(TILE, end - first);
        for (int i = threadIdx.x; i < count * DIM; i += blockDim.x) {
            keys[i / DIM][i % DIM] = k[first * DIM + i];
            values[i / DIM][i % DIM] = v[first * DIM + i];
        }
        __syncthreads();

        for (int j = 0; j < count; j++) {
            // Before the first visible key `top` is -INFINITY, so a score of -INFINITY would give NaN.
            if (first + j > query || first + j <= query - window)
                continue;
            float score = 0;
            for (int d = 0; d < DIM; d++)
                score += own[d] * keys[j][d];

            float new_top = fmaxf(top, score);
            float shrink = expf(top - new_top), weight = expf(score - new_top);
            top = new_top;
            sum = sum * shrink + weight;
            for (int d = 0; d < DIM; d++)
                mixed[d] = mixed[d] * shrink + weight * values[j][d];
        }
        __syncthreads();
    }

    for (int d = 0; d < DIM && query < n; d++)
        out[query * DIM + d] = mixed[d] / sum;
}
