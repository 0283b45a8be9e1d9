#include <math.h>

// Each product has a warp for each row. Rows are a multiple of 16 elements long.
const unsigned ALL_LANES = 0xffffffff;

template <typename T>
__device__ T warp_sum(T value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

__device__ size_t row_of_warp() {
    return ((size_t)blockIdx.x * blockDim.x + threadIdx.x) / 32;
}

__global__ void product_float(const float4 *weights, const float4 *x, float *y, int rows, int columns) {
    size_t row = row_of_warp();
    if (row >= rows)
        return;
    float sum = 0;
#pragma unroll 4
    for (int c = threadIdx.x % 32; c < columns / 4; c += 32) {
        float4 w = weights[row * (columns / 4) + c], v = x[c];
        sum += w.x * v.x + w.y * v.y + w.z * v.z + w.w * v.w;
    }
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        y[row] = sum;
}

// A block for each row. The row's largest magnitude becomes `limit`, and each value the nearest whole number.
__global__ void quantize(const float4 *values, char4 *quantized, float *scales, int columns, int limit) {
    size_t start = (size_t)blockIdx.x * (columns / 4);
    __shared__ unsigned largest; // floats that are not negative have the same order as their bits
    if (threadIdx.x == 0)
        largest = 0;
    __syncthreads();

    float own = 0;
    for (int c = threadIdx.x; c < columns / 4; c += blockDim.x) {
        float4 v = values[start + c];
        own = fmaxf(own, fmaxf(fmaxf(fabsf(v.x), fabsf(v.y)), fmaxf(fabsf(v.z), fabsf(v.w))));
    }
    atomicMax(&largest, __float_as_uint(own));
    __syncthreads();

    float scale = __uint_as_float(largest) / limit, inverse = scale > 0 ? 1 / scale : 0;
    for (int c = threadIdx.x; c < columns / 4; c += blockDim.x) {
        float4 v = values[start + c];
        quantized[start + c] = make_char4(__float2int_rn(v.x * inverse), __float2int_rn(v.y * inverse),
                                          __float2int_rn(v.z * inverse), __float2int_rn(v.w * inverse));
    }
    if (threadIdx.x == 0)
        scales[blockIdx.x] = scale;
}

// Only the weights are bytes. Each becomes a float again in a register, and the scale is applied once for the row.
__global__ void product_int8(const char4 *weights, const float *scales, const float4 *x, float *y, int rows,
                             int columns) {
    size_t row = row_of_warp();
    if (row >= rows)
        return;
    float sum = 0;
#pragma unroll 4
    for (int c = threadIdx.x % 32; c < columns / 4; c += 32) {
        char4 w = weights[row * (columns / 4) + c];
        float4 v = x[c];
        sum += w.x * v.x + w.y * v.y + w.z * v.z + w.w * v.w;
    }
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        y[row] = sum * scales[row];
}

// Both sides are bytes. An int4 is four ints, so it holds 16 of them, and the integer sum is exact.
__global__ void product_dp4a(const int4 *weights, const float *scales, const int4 *x, const float *x_scale, float *y,
                             int rows, int columns) {
    size_t row = row_of_warp();
    if (row >= rows)
        return;
    int sum = 0;
#pragma unroll 4
    for (int c = threadIdx.x % 32; c < columns / 16; c += 32) {
        int4 w = weights[row * (columns / 16) + c], v = x[c];
        sum = __dp4a(w.x, v.x, sum);
        sum = __dp4a(w.y, v.y, sum);
        sum = __dp4a(w.z, v.z, sum);
        sum = __dp4a(w.w, v.w, sum);
    }
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        y[row] = sum * scales[row] * *x_scale;
}
