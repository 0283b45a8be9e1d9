// Kernels that each press on one part of a GPU. The time model's constants are fitted to these.
#include "data.h"

__global__ void nothing() {}
template <class T> __global__ void copy(const T *in, T *out) { out[gid()] = in[gid()]; }
__global__ void fill(float *out, int stride) { out[gid() * stride] = 1; }
__global__ void read_stride(const float *in, float *out, int stride) { out[gid()] = in[gid() * stride]; }
__global__ void gather(const float *in, float *out, unsigned mask) { out[gid()] = in[scramble(gid()) & mask]; }
__global__ void scatter(float *out, unsigned mask) { out[scramble(gid()) & mask] = 1; }
__global__ void copy_loop(const float *in, float *out, int n) {
    for (int i = gid(); i < n; i += threads()) out[i] = in[i];
}
__global__ void sum_loop(const float *in, float *out, int n) {
    float sum = 0;
    for (int i = gid(); i < n; i += threads()) sum += in[i];
    out[gid()] = sum;
}
__global__ void reread(const float *in, float *out, int stride, unsigned mask) {
    float sum = 0;
    for (int i = 0; i < 64; i++) sum += in[(gid() * stride + i * 4128) & mask];
    out[gid()] = sum;
}
__global__ void chase(const int *next, int *out, int steps) {
    int at = 0;
    for (int i = 0; i < steps; i++) at = next[at] + (i & 7);
    *out = at;
}
template <class T> __global__ void add_random(T *bins, unsigned mask, int apart) {
    atomicAdd(&bins[(scramble(gid()) & mask) * apart], (T)1);
}
template <class T> __global__ void add_in_order(T *bins, unsigned mask) { atomicAdd(&bins[gid() & mask], (T)1); }
template <class T> __global__ void add_to_one(T *total, const T *in) { atomicAdd(total, in[gid()]); }
template <class T> __global__ void add_a_warp(T *total) { if (threadIdx.x % 32 == 0) atomicAdd(total, (T)1); }
__global__ void take_ticket(int *next, int *out) { out[gid()] = atomicAdd(next, 1); }
__global__ void max_of_all(int *most, const int *in) { atomicMax(most, in[gid()]); }
__global__ void bump_unprotected(int *bins, unsigned mask) { bins[scramble(gid()) & mask] += 1; }
template <class T> __global__ void add_shared(T *out, unsigned mask, int steps) {
    __shared__ T bins[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) bins[i] = 0;
    __syncthreads();
    for (int i = 0; i < steps; i++) atomicAdd(&bins[scramble(gid() * steps + i) & mask], (T)(i + 1));
    __syncthreads();
    out[gid()] = bins[threadIdx.x];
}
__global__ void count_shared(int *out, unsigned mask, int steps) {
    __shared__ int bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = 0; i < steps; i++) atomicAdd(&bins[scramble(gid() * steps + i) & mask], 1);
    __syncthreads();
    out[gid()] = bins[threadIdx.x];
}
__global__ void lock_a_block(int *lock, volatile int *total) {
    if (threadIdx.x) return;
    while (atomicCAS(lock, 0, 1)) {}
    __threadfence();
    *total += 1;
    __threadfence();
    atomicExch(lock, 0);
}
__global__ void lock_a_thread(int *lock, volatile int *total) {
    while (atomicCAS(lock, 0, 1)) {}
    __threadfence();
    *total += 1;
    __threadfence();
    atomicExch(lock, 0);
}
__global__ void add_by_swapping(int *total) {
    if (threadIdx.x) return;
    for (int old = *(volatile int *)total, seen; (seen = atomicCAS(total, old, old + 1)) != old;) old = seen;
}

#define CHAIN(name, T, step) \
    __global__ void name(T *out, T a, int steps) { \
        T x = a + threadIdx.x; \
        for (int i = 0; i < steps; i++) x = step; \
        out[gid()] = x; \
    }
CHAIN(fma32, float, x * a + 1)
CHAIN(fma64, double, x * a + 1)
CHAIN(mix32, unsigned, (x ^ x >> 3) + a)
CHAIN(mul64, unsigned long long, x * x + a)
CHAIN(divide32, float, a / x + 1)
CHAIN(divide64, double, a / x + 1)
CHAIN(modulo32, unsigned, 0x7fffffffu % (x | 1) + a)
CHAIN(modulo_fixed, unsigned, (x * 77 + i) % a)
CHAIN(modulo64, unsigned long long, 0x7fffffffffffull % (x | 1) + a)
CHAIN(root32, float, sqrtf(x) + a)
CHAIN(root64, double, sqrt(x) + a)
CHAIN(sine, float, sinf(x) + a)
CHAIN(fast_sine, float, __sinf(x) + a)
CHAIN(exponent, float, expf(-x) + a)
CHAIN(convert, float, (int)x * a + i)
CHAIN(shuffle, float, __shfl_xor_sync(~0u, x, 1) + a)
CHAIN(ballot, unsigned, __ballot_sync(~0u, x & a) + threadIdx.x)
CHAIN(barrier, float, (__syncthreads(), x + a))

template <class T> void chain(void (*kernel)(T *, T, int), void *out, T a, int steps) {
    kernel<<<1, 32>>>((T *)out, a, steps * 8);
    kernel<<<1056, 256>>>((T *)out, a, steps);
}

static void memory(float *in, float *out) {
    for (int blocks : {1, 1024}) nothing<<<blocks, 1024>>>();
    nothing<<<16384, 1024>>>();
    for (int n : {256, M / 16, M, 16 * M}) copy<<<n / 256, 256>>>(in, out);
    copy<<<4 * M / 256, 256>>>((float4 *)in, (float4 *)out);
    for (int n : {4 * M, 16 * M}) fill<<<n / 256, 256>>>(out, 1);
    for (int stride : {2, 8, 16, 32}) fill<<<M / 512, 256>>>(out, stride);
    for (int stride : {8, 16, 32}) read_stride<<<M / 512, 256>>>(in, out, stride);
    for (int n : {4096, M / 4, 4 * M, 16 * M}) gather<<<2 * M / 256, 256>>>(in, out, n - 1);
    for (int n : {1, 256, 16384, M, 16 * M}) scatter<<<M / 256, 256>>>(out, n - 1);
    copy_loop<<<1, 1>>>(in, out, 8192);
    sum_loop<<<1, 1>>>(in, out, 8192);
    for (int blocks : {1, 16, 132, 1056}) {
        copy_loop<<<blocks, 256>>>(in, out, blocks > 16 ? 4 * M : M);
        sum_loop<<<blocks, 256>>>(in, out, blocks > 16 ? 4 * M : M);
    }
    sum_loop<<<1, 1024>>>(in, out, M);
    for (int n : {8192, M}) for (int stride : {1, 8, 32, 33}) reread<<<1056, 128>>>(in, out, stride, n - 1);
    for (int n : {1024, 4 * M}) chase<<<1, 1>>>(below(n, n - 8), (int *)out, 1000);
    float *mapped;
    cudaHostAlloc(&mapped, 4 * M, cudaHostAllocMapped);
    for (int i = 0; i < M; i++) mapped[i] = i;
    copy<<<M / 256, 256>>>(mapped, out);
    copy<<<M / 256, 256>>>(in, mapped);
    read_stride<<<M / 32 / 256, 256>>>(mapped, out, 32);
    reread<<<256, 128>>>(mapped, out, 1, M / 4 - 1);
    reread<<<256, 128>>>(mapped, out, 1, 1023);
}

static void atomics(float *in, float *out) {
    int *bins = zeros<int>(4 * M), *values = below(M, 1000), *lock = zeros<int>(1), blocks = M / 1024;
    for (int n : {1, 8, 32, 64, 128, 256, 1024, 4096, 65536, 4 * M}) add_random<<<blocks, 256>>>(bins, n - 1, 1);
    for (int apart : {8, 32, 256, 1024}) add_random<<<blocks, 256>>>(bins, 15, apart);
    for (int n : {1, 256, 4096}) add_random<<<blocks, 256>>>(out, n - 1, 1);
    for (int n : {32, 256, M}) add_in_order<<<4 * blocks, 256>>>(bins, n - 1);
    add_in_order<<<4 * blocks, 256>>>(out, 255);
    add_to_one<<<blocks, 256>>>(bins, values);
    add_to_one<<<blocks, 256>>>(out, in);
    add_to_one<<<blocks, 256>>>(zeros<double>(1), reals<double>(M));
    add_a_warp<<<4 * blocks, 256>>>(bins);
    add_a_warp<<<4 * blocks, 256>>>(out);
    take_ticket<<<4 * blocks, 256>>>(bins, (int *)out);
    max_of_all<<<4 * blocks, 256>>>(bins, values);
    for (int n : {1, 256, 4096}) bump_unprotected<<<4 * blocks, 256>>>(bins, n - 1);
    for (int n : {1, 8, 1024}) add_shared<<<1056, 256>>>((int *)out, n - 1, 16);
    for (int n : {1, 8, 1024}) add_shared<<<1056, 256>>>(out, n - 1, 8);
    for (int n : {1, 8, 256}) count_shared<<<1056, 256>>>((int *)out, n - 1, 16);
    for (int n : {16, 128, 1024}) lock_a_block<<<n, 32>>>(lock, bins);
    for (int n : {1, 8}) lock_a_thread<<<n, 128>>>(lock, bins);
    for (int n : {64, 1024}) add_by_swapping<<<n, 32>>>(bins);
}

int main() {
    float *in = reals<float>(16 * M), *out = zeros<float>(16 * M);
    memory(in, out);
    atomics(in, out);
    chain(fma32, out, .5f, 512), chain(fma64, out, .5, 256), chain(mix32, out, 7u, 256), chain(mul64, out, 7ull, 128);
    chain(divide32, out, .5f, 64), chain(divide64, out, .5, 64), chain(modulo32, out, 7u, 64);
    chain(modulo_fixed, out, 1009u, 64), chain(modulo64, out, 1ull << 33, 32), chain(root32, out, .5f, 64);
    chain(root64, out, .5, 64), chain(sine, out, .5f, 32), chain(fast_sine, out, .5f, 64);
    chain(exponent, out, .5f, 64), chain(convert, out, .5f, 64), chain(shuffle, out, .5f, 128);
    chain(ballot, out, 1u, 128), chain(barrier, out, .5f, 128);
    return finish();
}
