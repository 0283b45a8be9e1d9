#include <float.h>
#include <math.h>

const unsigned ALL_LANES = 0xffffffff;

// Of some part of a row: the maximum, and the sum of exp(x - top).
struct Part {
    float top, sum;
};

// With -INFINITY here, joining two empty parts would compute infinity minus infinity, which is NaN.
__device__ Part empty_part() {
    return {-FLT_MAX, 0};
}

// Each sum is rescaled from its own maximum to the common one.
__device__ Part join(Part a, Part b) {
    float top = fmaxf(a.top, b.top);
    return {top, a.sum * __expf(a.top - top) + b.sum * __expf(b.top - top)};
}

__device__ Part warp_join(Part part) {
    for (int distance = 16; distance > 0; distance /= 2)
        part = join(part,
                    {__shfl_xor_sync(ALL_LANES, part.top, distance), __shfl_xor_sync(ALL_LANES, part.sum, distance)});
    return part;
}

// Every warp joins all the warps' parts, so one barrier is enough to give each thread the whole row's.
__device__ Part block_join(Part part) {
    __shared__ Part of_warp[32];
    unsigned lane = threadIdx.x % 32;
    part = warp_join(part);
    if (lane == 0)
        of_warp[threadIdx.x / 32] = part;
    __syncthreads();
    return warp_join(lane < blockDim.x / 32 ? of_warp[lane] : empty_part());
}

// A block for each row, and one pass for both the maximum and the sum.
__global__ void softmax_online(const float *in, float *out, int rows, int columns) {
    if (blockIdx.x >= rows)
        return;
    const float *x = in + (size_t)blockIdx.x * columns;
    float *y = out + (size_t)blockIdx.x * columns;

    Part part = empty_part();
    for (int c = threadIdx.x; c < columns; c += blockDim.x)
        part = join(part, {x[c], 1});
    Part row = block_join(part);

    float scale = 1 / row.sum;
    for (int c = threadIdx.x; c < columns; c += blockDim.x)
        y[c] = __expf(x[c] - row.top) * scale;
}

// With a WIDTH of 4 this moves like a float4. Rows whose length is not a multiple of 4 are misaligned, and use 1.
template <int WIDTH>
struct alignas(4 * WIDTH) Pack {
    float at[WIDTH];
};

// The block's registers hold the row, so it is read once, and each exponential is computed once.
template <int THREADS, int WIDTH, int PACKS>
__global__ void __launch_bounds__(THREADS) softmax_tuned(const Pack<WIDTH> *in, Pack<WIDTH> *out, int columns) {
    int packs_in_row = columns / WIDTH;
    in += (size_t)blockIdx.x * packs_in_row;
    out += (size_t)blockIdx.x * packs_in_row;

    // All loads start before the first value is needed. Only unrolled loops keep `held` in registers.
    Pack<WIDTH> held[PACKS];
#pragma unroll
    for (int p = 0; p < PACKS; p++) {
        for (float &value : held[p].at)
            value = -INFINITY;
        if (p * THREADS + threadIdx.x < packs_in_row)
            held[p] = in[p * THREADS + threadIdx.x];
    }

    Part part = empty_part();
#pragma unroll
    for (int p = 0; p < PACKS; p++)
        for (float value : held[p].at)
            part.top = fmaxf(part.top, value);
#pragma unroll
    for (int p = 0; p < PACKS; p++)
        for (float &value : held[p].at) {
            value = __expf(value - part.top);
            part.sum += value;
        }
    Part row = block_join(part);

    // The exponentials used this thread's own maximum. One factor corrects that, and divides by the sum.
    float scale = __expf(part.top - row.top) / row.sum;
#pragma unroll
    for (int p = 0; p < PACKS; p++) {
        for (float &value : held[p].at)
            value *= scale;
        if (p * THREADS + threadIdx.x < packs_in_row)
            out[p * THREADS + threadIdx.x] = held[p];
    }
}
