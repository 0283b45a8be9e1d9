// Copies, gathers, transposes, bank conflicts, reductions, histograms, stencils and products, at many shapes and sizes.
#include "data.h"

__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }

template <class T> __global__ void strided(const T *in, T *out, int from, int to) {
    out[gid() * to] = in[gid() * from];
}
template <class T> __global__ void moved(const T *in, T *out, int by) { out[gid() + by] = in[gid()]; }
__global__ void bump(float *cells, int stride) { cells[gid() * stride] += 1; }
template <class T> __global__ void copy_across(const T *in, T *out, int n) {
    for (int i = gid(); i < n; i += threads()) out[i] = in[i];
}
__global__ void copy_run(const float *in, float *out, int each) {
    for (int k = 0; k < each; k++) out[gid() * each + k] = in[gid() * each + k];
}
__global__ void copy_some(const float *in, float *out, int every) { if (gid() % every == 0) out[gid()] = in[gid()]; }
template <class T> __global__ void pick(const T *in, const int *at, T *out) { out[gid()] = in[at[gid()]]; }
template <class T> __global__ void put(const T *in, T *out, unsigned mask) { out[gid() * 40503u & mask] = in[gid()]; }
__global__ void flip_reading(const float *in, float *out, int n) {
    out[row() * n + column()] = in[column() * n + row()];
}
template <class T> __global__ void flip_writing(const T *in, T *out, int n) {
    out[column() * n + row()] = in[row() * n + column()];
}
template <class T, int TILE, int PAD> __global__ void flip_tile(const T *in, T *out, int n) {
    __shared__ T tile[TILE][TILE + PAD];
    int x = threadIdx.x, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    for (int y = threadIdx.y; y < TILE; y += blockDim.y) tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < TILE; y += blockDim.y) out[(left + y) * n + top + x] = tile[x][y];
}
template <class T> __global__ void bank_loop(T *out, int stride, int steps) {
    __shared__ T cells[2048];
    for (int i = threadIdx.x; i < 2048; i += blockDim.x) cells[i] = i;
    __syncthreads();
    T sum = 0;
    for (int k = 0; k < steps; k++) sum += cells[(threadIdx.x * stride + k) & 2047];
    out[gid()] = sum;
}
__global__ void tree_sum(const float *in, float *total) {
    extern __shared__ float part[];
    part[threadIdx.x] = in[gid()];
    for (int step = blockDim.x / 2; step; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
    }
    if (threadIdx.x == 0) atomicAdd(total, part[0]);
}
__global__ void warp_sum(const float *in, float *total, int n) {
    float sum = 0;
    for (int i = gid(); i < n; i += threads()) sum += in[i];
    for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
__global__ void sum_by_atomics(const int *in, int *out) {
    __shared__ int total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    atomicAdd(&total, in[gid()]);
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = total;
}
template <class T> __global__ void tally(const int *keys, T *bins, int count) {
    atomicAdd(&bins[keys[gid()] % count], (T)1);
}
__global__ void tally_runs(int *bins, int run) { atomicAdd(&bins[gid() / run], 1); }
__global__ void tally_by_block(float *sums, const float *in) { atomicAdd(&sums[blockIdx.x], in[gid()]); }
template <class T> __global__ void tally_shared(const int *keys, T *bins, int count, int n) {
    __shared__ T own[4096];
    for (int i = threadIdx.x; i < count; i += blockDim.x) own[i] = 0;
    __syncthreads();
    for (int i = gid(); i < n; i += threads()) atomicAdd(&own[keys[i] & (count - 1)], (T)1);
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += blockDim.x) atomicAdd(&bins[i], own[i]);
}
__global__ void window(const float *in, float *out, int width) {
    float sum = 0;
    for (int k = 0; k < width; k++) sum += in[gid() + k];
    out[gid()] = sum;
}
__global__ void laplace(const float *in, float *out, int n, bool by_columns) {
    int x = by_columns ? row() : column(), y = by_columns ? column() : row(), i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4 * in[i];
}
__global__ void box(const float *in, float *out, int n, int radius) {
    float sum = 0;
    for (int y = max(row() - radius, 0); y <= min(row() + radius, n - 1); y++)
        for (int x = max(column() - radius, 0); x <= min(column() + radius, n - 1); x++) sum += in[y * n + x];
    out[row() * n + column()] = sum;
}
__global__ void march(const float *in, float *out, int n, int depth) {
    for (int z = 1, i = (n + row()) * n + column(); z < depth - 1; z++, i += n * n)
        out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n];
}
template <class T> __global__ void product(const T *a, const T *b, T *c, int inner, int n) {
    T sum = 0;
    for (int k = 0; k < inner; k++) sum += a[row() * inner + k] * b[k * n + column()];
    c[row() * n + column()] = sum;
}
__global__ void product_by_columns(const float *a, const float *b, float *c, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[column() * n + k] * b[k * n + row()];
    c[column() * n + row()] = sum;
}
template <int TILE> __global__ void product_tiled(const float *a, const float *b, float *c, int n) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    float sum = 0;
    for (int start = 0, x = threadIdx.x, y = threadIdx.y; start < n; start += TILE) {
        left[y][x] = a[row() * n + start + x], right[y][x] = b[(start + y) * n + column()];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row() * n + column()] = sum;
}
__global__ void times_vector(const float *a, const float *x, float *y, int n, int down, int across) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[gid() * down + k * across] * x[k];
    y[gid()] = sum;
}
__global__ void times_vector_by_warp(const float *a, const float *x, float *y, int n) {
    float sum = 0;
    for (int k = threadIdx.x % 32; k < n; k += 32) sum += a[gid() / 32 * n + k] * x[k];
    for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0) y[gid() / 32] = sum;
}

static void moves(float *in, float *out) {
    strided<<<M / 256, 256>>>(in, out, 1, 3), strided<<<M / 512, 512>>>(in, out, 1, 16);
    strided<<<M / 512, 128>>>(in, out, 64, 1), strided<<<M / 512, 256>>>(in, out, 33, 33);
    strided<<<M / 1024, 1024>>>((double *)in, (double *)out, 4, 4);
    moved<<<M / 256, 256>>>((double2 *)in, (double2 *)out, 3), moved<<<2048, 1000>>>((short *)in, (short *)out, 5);
    bump<<<M / 256, 256>>>(out, 4), bump<<<M / 1024, 256>>>(out, 32);
    copy_across<<<20, 1024>>>((float4 *)in, (float4 *)out, M), copy_across<<<264, 64>>>(in, out, 2 * M);
    copy_run<<<1024, 256>>>(in, out, 4), copy_run<<<256, 128>>>(in, out, 32), copy_run<<<32, 64>>>(in, out, 256);
    copy_some<<<2 * M / 512, 512>>>(in, out, 16);
    pick<<<M / 256, 256>>>(in, below(M, 32 * M), out), pick<<<M / 128, 128>>>(in, below(M, 30000), out);
    pick<<<M / 512, 256>>>((float4 *)in, below(M / 2, M / 2), (float4 *)out);
    put<<<M / 256, 256>>>(in, out, M - 1), put<<<M / 512, 256>>>((float4 *)in, (float4 *)out, 4 * M - 1);
    flip_reading<<<dim3(32, 32), dim3(32, 32)>>>(in, out, 1024), flip_reading<<<dim3(8, 1024), 128>>>(in, out, 1024);
    flip_writing<<<dim3(256, 16), dim3(4, 64)>>>(in, out, 1024), flip_writing<<<dim3(4, 1000), 250>>>(in, out, 1000);
    flip_writing<<<dim3(128, 128), dim3(8, 8)>>>((double *)in, (double *)out, 1024);
    flip_tile<float, 64, 0><<<dim3(24, 24), dim3(64, 4)>>>(in, out, 1536);
    flip_tile<double, 32, 1><<<dim3(32, 32), dim3(32, 2)>>>((double *)in, (double *)out, 1024);
    for (int stride : {1, 16}) bank_loop<<<512, 128>>>(out, stride, 48);
    bank_loop<<<16, 64>>>(out, 32, 512), bank_loop<<<256, 256>>>((double *)out, 4, 32);
}

static void sums(float *in, float *out) {
    int *keys = below(2 * M, M), *bins = zeros<int>(M);
    for (int block : {64, 1024}) tree_sum<<<M / block, block, 4 * block>>>(in, out);
    warp_sum<<<M / 512, 256>>>(in, out, M / 2), warp_sum<<<24, 128>>>(in, out, 2 * M);
    sum_by_atomics<<<M / 512, 512>>>(keys, bins);
    for (int count : {10, 2000, 20000}) tally<<<M / 512, 256>>>(keys, bins, count);
    tally<<<M / 512, 128>>>(keys, zeros<unsigned long long>(100), 100);
    tally<<<M / 512, 512>>>(keys, zeros<double>(1000), 1000);
    for (int run : {4, 1024}) tally_runs<<<M / 256, 256>>>(bins, run);
    tally_by_block<<<M / 512, 256>>>(out, in);
    tally_shared<<<2048, 256>>>(keys, bins, 256, M / 2), tally_shared<<<256, 512>>>(keys, bins, 4096, M);
    tally_shared<<<16, 256>>>(keys, bins, 64, M), tally_shared<<<264, 256>>>(keys, out, 64, M);
}

static void grids(float *in, float *out) {
    window<<<1024, 256>>>(in, out, 31);
    laplace<<<dim3(128, 128), dim3(8, 8)>>>(in, out, 1024, false);
    laplace<<<dim3(32, 128), dim3(32, 8)>>>(in, out, 1024, true);
    box<<<dim3(32, 32), dim3(16, 16)>>>(in, out, 512, 2);
    march<<<dim3(3, 24), dim3(32, 4)>>>(in, out, 96, 96);
    product<<<dim3(12, 12), dim3(16, 16)>>>(in, in + M, out, 192, 192);
    product<<<dim3(8, 8), dim3(8, 8)>>>(in, in + M, out, 1024, 64);
    product<<<dim3(4, 4), dim3(32, 32)>>>((double *)in, (double *)in + M, (double *)out, 256, 128);
    product_by_columns<<<dim3(4, 16), dim3(32, 8)>>>(in, in + M, out, 128);
    product_tiled<8><<<dim3(24, 24), dim3(8, 8)>>>(in, in + M, out, 192);
    product_tiled<32><<<dim3(8, 8), dim3(32, 32)>>>(in, in + M, out, 256);
    times_vector<<<8, 128>>>(in, in + 4 * M, out, 1024, 1024, 1);
    times_vector<<<8, 128>>>(in, in + 4 * M, out, 1024, 1, 1024);
    times_vector_by_warp<<<64, 256>>>(in, in + 4 * M, out, 4096);
}

int main() {
    float *in = zeros<float>(32 * M), *out = zeros<float>(32 * M);
    cudaMemset(in, 0x3c, 32 * M * sizeof(float));
    moves(in, out), sums(in, out), grids(in, out);
    return finish();
}
