#include <math.h>

// RMS is set by the lesson: 0 for layer norm, and 1 for RMS norm. All kernels have a block for each row.
const unsigned ALL_LANES = 0xffffffff;
const float EPSILON = 1e-5f;

__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

// Every thread gets the sum. Each CALL has an array of its own, so that no barrier is needed between two calls.
template <int CALL>
__device__ float block_sum(float value) {
    __shared__ float of_warp[32];
    unsigned lane = threadIdx.x % 32;
    value = warp_sum(value);
    if (lane == 0)
        of_warp[threadIdx.x / 32] = value;
    __syncthreads();
    return warp_sum(lane < blockDim.x / 32 ? of_warp[lane] : 0);
}

// The last pass of the first three kernels.
__device__ void normalise(const float *x, const float *gamma, const float *beta, float *y, int columns, float mean,
                          float variance) {
    float rstd = rsqrtf(variance + EPSILON);
    for (int c = threadIdx.x; c < columns; c += blockDim.x)
        y[c] = (x[c] - mean) * rstd * gamma[c] + (RMS ? 0 : beta[c]);
}

// The variance as the mean of the squares minus the square of the mean: a small difference of two large numbers.
__global__ void norm_naive(const float *in, const float *gamma, const float *beta, float *out, int columns) {
    size_t start = (size_t)blockIdx.x * columns;
    const float *x = in + start;

    float sum = 0, squares = 0;
    for (int c = threadIdx.x; c < columns; c += blockDim.x) {
        sum += x[c];
        squares += x[c] * x[c];
    }
    float mean = RMS ? 0 : block_sum<0>(sum) / columns;
    float variance = block_sum<1>(squares) / columns - mean * mean;
    normalise(x, gamma, beta, out + start, columns, mean, variance);
}

// The mean first, so that only small distances from it are squared. That takes one more pass.
__global__ void norm_two_pass(const float *in, const float *gamma, const float *beta, float *out, int columns) {
    size_t start = (size_t)blockIdx.x * columns;
    const float *x = in + start;

    float sum = 0, squares = 0;
    for (int c = threadIdx.x; c < columns; c += blockDim.x)
        sum += x[c];
    float mean = RMS ? 0 : block_sum<0>(sum) / columns;
    for (int c = threadIdx.x; c < columns; c += blockDim.x)
        squares += (x[c] - mean) * (x[c] - mean);
    float variance = block_sum<1>(squares) / columns;
    normalise(x, gamma, beta, out + start, columns, mean, variance);
}

// Welford's method: each thread keeps the mean of its values so far, and their squared distances from that mean.
__global__ void norm_welford(const float *in, const float *gamma, const float *beta, float *out, int columns) {
    size_t start = (size_t)blockIdx.x * columns;
    const float *x = in + start;

    float count = 0, own_mean = 0, squares = 0;
    for (int c = threadIdx.x; c < columns; c += blockDim.x) {
        float step = x[c] - own_mean;
        count += 1;
        own_mean += __fdividef(step, count);
        squares += step * (x[c] - own_mean);
    }

    // To measure from the row's mean instead, a thread adds the square of the gap once for each of its values.
    float mean = RMS ? 0 : block_sum<0>(count * own_mean) / columns;
    float gap = own_mean - mean;
    float variance = block_sum<1>(squares + count * gap * gap) / columns;
    normalise(x, gamma, beta, out + start, columns, mean, variance);
}

// With a WIDTH of 4 this moves like a float4. Rows whose length is not a multiple of 4 are misaligned, and use 1.
template <int WIDTH>
struct alignas(4 * WIDTH) Pack {
    float at[WIDTH];
};

// The two passes again, over a row that is held in registers. Memory is read once.
template <int THREADS, int WIDTH, int PACKS>
__global__ void __launch_bounds__(THREADS)
    norm_tuned(const Pack<WIDTH> *__restrict__ in, const Pack<WIDTH> *__restrict__ gamma,
               const Pack<WIDTH> *__restrict__ beta, Pack<WIDTH> *__restrict__ out, int columns) {
    int packs_in_row = columns / WIDTH;
    in += (size_t)blockIdx.x * packs_in_row;
    out += (size_t)blockIdx.x * packs_in_row;

    Pack<WIDTH> held[PACKS] = {};
#pragma unroll
    for (int p = 0; p < PACKS; p++)
        if (p * THREADS + threadIdx.x < packs_in_row)
            held[p] = in[p * THREADS + threadIdx.x];

    float sum = 0, squares = 0;
#pragma unroll
    for (int p = 0; p < PACKS; p++)
        for (float value : held[p].at)
            sum += value;
    float mean = RMS ? 0 : block_sum<0>(sum) / columns;

    // A place past the row's end holds 0, which adds nothing to the sum, but does lie at a distance from the mean.
#pragma unroll
    for (int p = 0; p < PACKS; p++)
        if (p * THREADS + threadIdx.x < packs_in_row)
            for (float value : held[p].at)
                squares += (value - mean) * (value - mean);
    float rstd = rsqrtf(block_sum<1>(squares) / columns + EPSILON);

#pragma unroll
    for (int p = 0; p < PACKS; p++) {
        int place = p * THREADS + threadIdx.x;
        if (place < packs_in_row) {
            Pack<WIDTH> g = gamma[place], b = beta[place], y;
            for (int k = 0; k < WIDTH; k++)
                y.at[k] = (held[p].at[k] - mean) * rstd * g.at[k] + (RMS ? 0 : b.at[k]);
            out[place] = y;
        }
    }
}
