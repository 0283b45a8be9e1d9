// Kernels that each show one cause of waiting, where an SM has few warps. The time model's constants are fitted to these.
#include "data.h"

// Code that runs once, and comes from memory as it goes.
template <int LENGTH> __global__ void straight(float *out, float a) {
    float x[4] = {a, a + 1, a + 2, a + threadIdx.x};
#pragma unroll
    for (int i = 0; i < LENGTH; i++) x[i % 4] = x[i % 4] * a + i;
    out[gid()] = x[0] + x[1] + x[2] + x[3];
}

// A row for each warp, read `passes` times: only the first misses L1.
#define ROW_LOOP(name, T, step) \
    __global__ void name(const T *in, T *out, int n, int passes) { \
        T sum = 0; \
        in += gid() / 32 * n, out += gid() / 32 * n; \
        for (int pass = 0; pass < passes; pass++) \
            for (int i = threadIdx.x % 32; i < n; i += 32) step; \
        out[threadIdx.x % 32] = sum; \
    }
ROW_LOOP(row_sum, float, sum += in[i])
ROW_LOOP(row_exp, float, sum += expf(in[i]))
ROW_LOOP(row_divide, float, sum += 1.5f / in[i])
ROW_LOOP(row_store, float, out[i] = in[i] * 2)
ROW_LOOP(row_update, float, out[i] += 2)
ROW_LOOP(row_shuffle, float, sum += __shfl_xor_sync(~0u, in[i], 1))
ROW_LOOP(row_sum64, double, sum += in[i])
ROW_LOOP(row_exp64, double, sum += exp(in[i]))

#define LOOP(name, T, step) \
    __global__ void name(T *out, T a, int steps) { \
        __shared__ T cells[1024]; \
        T x = a + threadIdx.x * (T)0.001; \
        int t = threadIdx.x; \
        cells[t] = x; \
        _Pragma("unroll 1") for (int i = 0; i < steps; i++) { step; } \
        __syncwarp(); \
        out[gid()] = x + cells[t ^ 1]; \
    }
LOOP(plain, float, x = x * a + 1)
LOOP(meet, float, __syncthreads(); x += a)
LOOP(pass_on, float, cells[t] = x; __syncthreads(); x += cells[t ^ 32]; __syncthreads())
LOOP(some_lanes, float, if (t % 32 < i % 32) cells[t] += a; __syncthreads())
LOOP(two_ways, float, if ((t + i) % 2) x = __sinf(x) * __cosf(x) + cells[t]; else cells[t] = __expf(x) + __logf(x))
LOOP(reduce, float, for (int d = 16; d; d /= 2) x += __shfl_xor_sync(~0u, x, d); x *= a)
LOOP(plain64, double, x = x * a + 1)
LOOP(exp64, double, x = exp(-x))
LOOP(log64, double, x = log(x + 2))
LOOP(sine64, double, x = sin(x) + a)
LOOP(power64, double, x = pow(x, a) + a)
LOOP(inverse64, double, x = 1 / x + a)
LOOP(inverse_root64, double, x = rsqrt(x) + a)
LOOP(convert64, double, x = (float)x * 0.5f + 1)
LOOP(log32, float, x = logf(x + 2))
LOOP(tanh32, float, x = tanhf(x) + a)
LOOP(power32, float, x = powf(x, a) + a)

template <class T> void rows(void (*kernel)(const T *, T *, int, int), const T *in, void *out) {
    kernel<<<4, 128>>>(in, (T *)out, 2048, 1), kernel<<<4, 128>>>(in, (T *)out, 2048, 8), kernel<<<4, 128>>>(in, (T *)out, 96, 64);
}
template <class T> void loop(void (*kernel)(T *, T, int), void *out) {
    kernel<<<1, 128>>>((T *)out, 0.5, 200), kernel<<<1, 1024>>>((T *)out, 0.5, 200);
}

int main() {
    float *in = reals<float>(M / 16), *out = zeros<float>(M);
    double *wide = reals<double>(M / 16);
    for (int blocks : {1, 132}) {
        straight<16><<<blocks, 128>>>(out, 0.5f), straight<256><<<blocks, 128>>>(out, 0.5f);
        straight<1024><<<blocks, 128>>>(out, 0.5f), straight<4096><<<blocks, 128>>>(out, 0.5f);
    }
    for (auto kernel : {row_sum, row_exp, row_divide, row_store, row_update, row_shuffle}) rows(kernel, in, out);
    for (auto kernel : {row_sum64, row_exp64}) rows(kernel, wide, out);
    for (auto kernel : {plain, meet, pass_on, some_lanes, two_ways, reduce, log32, tanh32, power32}) loop(kernel, out);
    for (auto kernel : {plain64, exp64, log64, sine64, power64, inverse64, inverse_root64, convert64}) loop(kernel, out);
    return finish();
}
