#include <cuda_fp16.h>
#include <math.h>

// A block of one warp has a query, and a lane two of its 64 columns. The lesson's scores are too small to overflow.
__global__ void attention_reference(const half2 *q, const half2 *k, const half2 *v, half2 *out, int n, int causal) {
    size_t head = (size_t)blockIdx.y * n * 32 + threadIdx.x;
    int query = blockIdx.x;
    float2 own = __half22float2(q[head + query * 32]);
    double sum = 0, x = 0, y = 0;
    for (int key = 0; key < (causal ? query + 1 : n); key++) {
        float2 other = __half22float2(k[head + key * 32]), value = __half22float2(v[head + key * 32]);
        float score = own.x * other.x + own.y * other.y;
        for (int distance = 1; distance < 32; distance *= 2)
            score += __shfl_xor_sync(~0u, score, distance);
        double weight = expf(score / 8);
        sum += weight;
        x += weight * value.x;
        y += weight * value.y;
    }
    out[head + query * 32] = __floats2half2_rn(x / sum, y / sum);
}

__device__ float score_of(const float *query, const float *key) {
    double score = 0;
    for (int d = 0; d < 16; d++)
        score += (double)query[d] * key[d];
    return score / 4;
}

// A thread for each query, with 16 columns.
__global__ void window_reference(const float *q, const float *k, const float *v, float *out, int n, int window) {
    int query = blockIdx.x * blockDim.x + threadIdx.x, first = max(query - window + 1, 0);
    if (query >= n)
        return;
    float top = -INFINITY;
    for (int key = first; key <= query; key++)
        top = fmaxf(top, score_of(q + 16 * query, k + 16 * key));
    double sum = 0, mixed[16] = {};
    for (int key = first; key <= query; key++) {
        double weight = expf(score_of(q + 16 * query, k + 16 * key) - top);
        sum += weight;
        for (int d = 0; d < 16; d++)
            mixed[d] += weight * v[16 * key + d];
    }
    for (int d = 0; d < 16; d++)
        out[16 * query + d] = mixed[d] / sum;
}
