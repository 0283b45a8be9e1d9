// More kernels that each press on one part of a GPU: few SMs, few warps, random stores, and shared atomics on floats.
#include "data.h"

template <class T> __global__ void fill_loop(T *out, int n, int stride) {
    for (int i = gid(); i < n; i += threads()) out[i * stride] = T{};
}
__global__ void scatter(float *out, unsigned mask) { out[scramble(gid()) & mask] = 1; }
__global__ void gather_loop(const float *in, float *out, unsigned mask, int steps) {
    float sum = 0;
    for (int i = 0; i < steps; i++) sum += in[scramble(gid() * steps + i) & mask];
    out[gid()] = sum;
}
// Blocks that are `apart` from each other read the same columns.
__global__ void walk_down(const float *in, float *out, int rows, int apart) {
    float sum = 0;
    for (int k = 0; k < rows; k++) sum += in[(k * apart + blockIdx.x % apart) * blockDim.x + threadIdx.x];
    out[gid()] = sum;
}
__global__ void walk_two(const float *a, const float *b, float *out, int rows, int apart) {
    float sum = 0;
    for (int k = 0; k < rows; k++) {
        int i = (k * apart + blockIdx.x % apart) * blockDim.x + threadIdx.x;
        sum += a[i] * b[i];
    }
    out[gid()] = sum;
}
__global__ void walk_along(const float *in, float *out, int length) {
    float sum = 0;
    for (int k = 0; k < length; k++) sum += in[gid() * length + k];
    out[gid()] = sum;
}
// Each warp has bins of its own, so only its lanes get in each other's way.
template <class T> __global__ void add_in_warp(T *out, int together, int stride) {
    __shared__ T bins[4][1024];
    T *bin = &bins[threadIdx.x / 32][threadIdx.x % 32 / together * stride];
    *bin = 0;
    __syncthreads();
    atomicAdd(bin, (T)(threadIdx.x + 1));
    __syncthreads();
    out[gid()] = *bin;
}
__global__ void add_in_block(float *out, unsigned mask) {
    __shared__ float bins[256];
    if (threadIdx.x <= mask) bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[scramble(gid()) & mask], threadIdx.x + 1.f);
    __syncthreads();
    out[gid()] = bins[threadIdx.x & mask];
}

int main() {
    float *in = zeros<float>(16 * M), *out = zeros<float>(32 * M);
    for (int blocks : {1, 8, 64}) fill_loop<<<blocks, 512>>>(out, M, 1);
    fill_loop<<<8, 32>>>(out, M / 2, 1);
    fill_loop<<<8, 256>>>((float4 *)out, M / 2, 1);
    fill_loop<<<8, 256>>>((char *)out, M / 2, 1);
    for (int stride : {2, 8, 32}) fill_loop<<<8, 256>>>(out, M / 8, stride);
    for (int n : {1024, 4096, 65536, M / 4, 4 * M, 8 * M, 32 * M}) scatter<<<M / 512, 256>>>(out, n - 1);
    for (int n : {16384, M, 16 * M}) gather_loop<<<32, 64>>>(in, out, n - 1, 128);
    for (int apart : {1, 8, 64}) walk_down<<<64, 32>>>(in, out, 512, apart);
    for (int apart : {1, 8, 64}) walk_two<<<64, 32>>>(in, in + 8 * M, out, 512, apart);
    for (int length : {500, 512}) walk_along<<<16, 32>>>(in, out, length), walk_along<<<4, 256>>>(in, out, length);
    for (int together : {1, 2, 4, 32}) add_in_warp<<<512, 128>>>(out, together, 1);
    for (int stride : {2, 8, 32}) add_in_warp<<<512, 128>>>(out, 1, stride);
    add_in_warp<<<512, 128>>>(out, 4, 8);
    for (int together : {1, 4}) add_in_warp<<<512, 128>>>((double *)out, together, 1);
    for (int block : {32, 256, 256}) add_in_block<<<1024, block>>>(out, 31);
    return finish();
}
