// Kernels of the kinds in patterns.cu that were held out from an earlier time model. The present one is fitted to them too.
#include "data.h"

struct Pixel { unsigned char red, green, blue; };
struct Body { float x, y, z, mass, charge; };

__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }

template <class T> __global__ void slide(const T *in, T *out, int from, int to, int n) {
    if (gid() < n) out[gid() + to] = in[gid() + from];
}
template <class T> __global__ void thin_out(const T *in, T *out, int every) { out[gid()] = in[gid() * every]; }
template <class T> __global__ void spread_out(const T *in, T *out, int every) { out[gid() * every] = in[gid()]; }
__global__ void backwards(const int2 *in, int2 *out) { out[threads() - 1 - gid()] = in[gid()]; }
__global__ void masses(const Body *in, float *out) { out[gid()] = in[gid()].mass * in[gid()].charge; }
__global__ void copy_by_block(const float *__restrict__ in, float *__restrict__ out, int each) {
    for (int i = threadIdx.x; i < each; i += blockDim.x) out[blockIdx.x * each + i] = in[blockIdx.x * each + i];
}
__global__ void copy_upper_half(const double *in, double *out) { if (threadIdx.x & 16) out[gid()] = in[gid()]; }
__global__ void ramp(float2 *out, int n) {
    for (int i = gid(); i < n; i += threads()) out[i] = {(float)i, 0};
}
template <class T> __global__ void look_up(const T *table, const int *keys, T *out) { out[gid()] = table[keys[gid()]]; }
__global__ void look_up_twice(const int *table, const int *keys, int *out) { out[gid()] = table[table[keys[gid()]]]; }
__global__ void take_rows(const float *table, const int *keys, float *out, int width) {
    out[gid()] = table[keys[gid() / width] * width + gid() % width];
}
template <class T> __global__ void place(const T *in, const int *keys, T *out) { out[keys[gid()]] = in[gid()]; }
__global__ void reverse_bits(const float *in, float *out, int bits) { out[__brev(gid()) >> (32 - bits)] = in[gid()]; }
template <class T> __global__ void turn(const T *in, T *out, int width, int height) {
    if (column() < width && row() < height) out[column() * height + row()] = in[row() * width + column()];
}
__global__ void turn_a_row_each(const float *in, float *out, int n) {
    for (int x = 0; x < n; x++) out[x * n + gid()] = in[gid() * n + x];
}
template <class T, int SIDE, int ROWS, int PAD> __global__ void turn_tiles(const T *in, T *out, int width, int height) {
    __shared__ T tile[SIDE][SIDE + PAD];
    int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * SIDE, top = blockIdx.y * SIDE;
    for (int j = 0; j < SIDE; j += ROWS) tile[y + j][x] = in[(top + y + j) * width + left + x];
    __syncthreads();
    for (int j = 0; j < SIDE; j += ROWS) out[(left + y + j) * height + top + x] = tile[x][y + j];
}
template <class T> __global__ void swap_in_shared(const T *in, T *out, int stride) {
    __shared__ T cells[4096];
    cells[threadIdx.x * stride] = in[gid()];
    __syncthreads();
    out[gid()] = cells[(threadIdx.x ^ 37) * stride];
}
template <int WIDTH> __global__ void own_rows(float *out, int rounds) {
    __shared__ float rows[128][WIDTH];
    for (int k = 0; k < 16; k++) rows[threadIdx.x][k] = k;
    for (int k = 0; k < rounds; k++) rows[threadIdx.x][k * 5 & 15] += k;
    out[gid()] = rows[threadIdx.x][gid() & 15];
}
template <class T> __global__ void halve(const T *in, T *out) {
    __shared__ T part[1024];
    part[threadIdx.x] = in[gid()] + in[gid() + threads()];
    __syncthreads();
    for (int step = blockDim.x / 2; step; step >>= 1) {
        if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}
__global__ void most_by_neighbours(const int *in, int *most) {
    __shared__ int part[512];
    part[threadIdx.x] = in[gid()];
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        if (threadIdx.x % (2 * step) == 0) part[threadIdx.x] = max(part[threadIdx.x], part[threadIdx.x + step]);
    }
    if (threadIdx.x == 0) atomicMax(most, part[0]);
}
__global__ void squares(const float4 *in, float *total, int n) {
    __shared__ float warps[32];
    float sum = 0;
    for (int i = gid(); i < n; i += threads()) sum += in[i].x * in[i].x + in[i].y * in[i].y + in[i].z * in[i].w;
    for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x) return;
    for (int i = 1; i < blockDim.x / 32; i++) sum += warps[i];
    atomicAdd(total, sum);
}
__global__ void column_least(const int *in, int *out, int rows) {
    int least = 1 << 30;
    for (int y = 0; y < rows; y++) least = min(least, in[y * threads() + gid()]);
    out[gid()] = least;
}
template <class T> __global__ void weigh(const int *keys, const T *weights, T *bins) {
    atomicAdd(&bins[keys[gid()]], weights[gid()]);
}
__global__ void count_padded(const int *keys, unsigned *bins, int apart) {
    atomicAdd(&bins[keys[gid()] % 48 * apart], 1);
}
__global__ void count_above(const int *keys, int *count, int limit) { if (keys[gid()] > limit) atomicAdd(count, 1); }
__global__ void add_to_columns(const float *in, float *sums, int n) {
    atomicAdd(&sums[column()], in[row() * n + column()]);
}
__global__ void add_to_rows(const int *in, int *sums, int n) { atomicAdd(&sums[row()], in[row() * n + column()]); }
__global__ void count_greens(const Pixel *image, int *bins, int n, int shift) {
    __shared__ int own[256];
    for (int i = threadIdx.x; i < 256; i += blockDim.x) own[i] = 0;
    __syncthreads();
    for (int i = gid(); i < n; i += threads()) atomicAdd(&own[image[i].green >> shift], 1);
    __syncthreads();
    for (int i = threadIdx.x; i < 256; i += blockDim.x)
        if (own[i]) atomicAdd(&bins[i], own[i]);
}
template <int RADIUS> __global__ void smooth(const float *in, float *out) {
    __shared__ float line[1024 + 2 * RADIUS];
    line[threadIdx.x] = in[gid()];
    if (threadIdx.x < 2 * RADIUS) line[blockDim.x + threadIdx.x] = in[gid() + blockDim.x];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++) sum += line[threadIdx.x + k];
    out[gid()] = sum;
}
template <class T> __global__ void nine_points(const T *in, T *out, int pitch) {
    const T *at = in + (row() + 1) * pitch + column() + 1;
    out[row() * pitch + column()] = at[-pitch - 1] + at[-pitch + 1] + at[pitch - 1] + at[pitch + 1] +
                                    4 * (at[-pitch] + at[-1] + at[1] + at[pitch]) - 20 * at[0];
}
__global__ void seven_points(const float *in, float *out, int n) {
    int i = ((blockIdx.z * blockDim.z + threadIdx.z + 1) * n + row()) * n + column();
    out[i] = in[i] + .1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}
__global__ void gemm(const float *a, const float *b, float *c, int inner, int width) {
    float sum = 0;
    for (int k = 0; k < inner; k++) sum += a[row() * inner + k] * b[k * width + column()];
    c[row() * width + column()] = 2 * sum + c[row() * width + column()];
}
template <int N> __global__ void gram(const float *a, float *c) {
    float sum = 0;
    for (int k = 0; k < N; k++) sum += a[k * N + row()] * a[k * N + column()];
    c[row() * N + column()] = sum;
}
template <class T, int SIDE, int PAD> __global__ void gemm_transposed(const T *a, const T *b, T *c, int n) {
    __shared__ T left[SIDE][SIDE + PAD], right[SIDE][SIDE + PAD];
    int x = threadIdx.x, y = threadIdx.y;
    T sum = 0;
    for (int start = 0; start < n; start += SIDE) {
        left[y][x] = a[row() * n + start + x], right[y][x] = b[(blockIdx.x * SIDE + y) * n + start + x];
        __syncthreads();
        for (int k = 0; k < SIDE; k++) sum += left[y][k] * right[x][k];
        __syncthreads();
    }
    c[row() * n + column()] = sum;
}
__global__ void gemv(const double *a, const double *x, double *y, int width) {
    double sum = 0;
    for (int k = 0; k < width; k++) sum += a[gid() * width + k] * x[k];
    y[gid()] = sum;
}

static void moves(float *in, float *out) {
    double *wide = (double *)in, *wide_out = (double *)out;
    slide<<<(2 * M + 191) / 192, 192>>>(in, out, 7, 2, 2 * M), slide<<<M / 48 + 1, 48>>>(wide, wide_out, 1, 0, M);
    slide<<<M / 512, 512>>>((float3 *)in, (float3 *)out, 0, 0, M);
    slide<<<4096, 512>>>((int4 *)in, (int4 *)out, 1, 0, 2 * M);
    thin_out<<<M / 256, 256>>>(in, out, 12), thin_out<<<256, 512>>>(wide, wide_out, 60);
    thin_out<<<M / 1024, 1024>>>((char *)in, (char *)out, 24);
    spread_out<<<M / 256, 256>>>(in, out, 6), spread_out<<<1024, 128>>>(wide, wide_out, 50);
    backwards<<<2048, 768>>>((int2 *)in, (int2 *)out), masses<<<M / 256, 256>>>((Body *)in, out);
    copy_by_block<<<48, 256>>>(in, out, 40000), copy_upper_half<<<4096, 384>>>(wide, wide_out);
    ramp<<<12, 384>>>((float2 *)out, M);
    look_up<<<M / 512, 512>>>(wide, below(M, 3 * M), wide_out), look_up<<<M / 256, 256>>>(in, below(M, 200000), out);
    look_up_twice<<<2048, 256>>>(below(2 * M, 2 * M), below(M / 2, 2 * M), (int *)out);
    take_rows<<<M / 256, 256>>>(in, below(M, 400000), out, 20);
    place<<<2048, 256>>>(in, below(M / 2, 30000), out), place<<<1024, 512>>>(wide, below(M / 2, 5 * M), wide_out);
    reverse_bits<<<M / 256, 256>>>(in, out, 20);
}

static void turns(float *in, float *out) {
    turn<<<dim3(24, 225), dim3(64, 4)>>>(in, out, 1500, 900), turn<<<dim3(256, 16), dim3(8, 32)>>>(in, out, 2048, 512);
    turn<<<dim3(64, 64), dim3(16, 16)>>>((char *)in, (char *)out, 1024, 1024);
    turn<<<dim3(1024, 4), dim3(1, 256)>>>((double *)in, (double *)out, 1024, 1024);
    turn_a_row_each<<<10, 64>>>(in, out, 640);
    turn_tiles<float, 32, 8, 0><<<dim3(64, 32), dim3(32, 8)>>>(in, out, 2048, 1024);
    turn_tiles<float, 32, 8, 1><<<dim3(64, 32), dim3(32, 8)>>>(in, out, 2048, 1024);
    turn_tiles<double, 16, 16, 0><<<dim3(64, 64), dim3(16, 16)>>>((double *)in, (double *)out, 1024, 1024);
    swap_in_shared<<<M / 128, 128>>>(in, out, 32), swap_in_shared<<<M / 512, 512>>>((double *)in, (double *)out, 8);
    own_rows<16><<<1024, 128>>>(out, 24), own_rows<17><<<1024, 128>>>(out, 24);
}

static void sums(float *in, float *out) {
    int *keys = below(2 * M, M), *bins = zeros<int>(M);
    halve<<<M / 128, 128>>>(in, out), halve<<<1024, 1024>>>((double *)in, (double *)out);
    most_by_neighbours<<<1024, 512>>>(keys, bins);
    squares<<<40, 256>>>((float4 *)in, out, M), squares<<<1024, 512>>>((float4 *)in, out, M);
    column_least<<<20, 96>>>(keys, bins, 900);
    weigh<<<1024, 256>>>(below(M / 4, 40), in, out), weigh<<<2048, 384>>>(below(M, 6000), keys, bins);
    weigh<<<2048, 256>>>(below(M / 2, 6 * M), in, out);
    count_padded<<<2048, 256>>>(keys, (unsigned *)bins, 32), count_above<<<M / 256, 256>>>(keys, bins, M / 2);
    add_to_columns<<<dim3(32, 128), dim3(32, 8)>>>(in, out, 1024);
    add_to_rows<<<dim3(32, 64), dim3(16, 16)>>>(keys, bins, 512);
    Pixel *image = (Pixel *)array<char>(3 * M, scramble);
    count_greens<<<120, 128>>>(image, bins, M, 0), count_greens<<<1024, 1024>>>(image, bins, M, 5);
}

static void grids(float *in, float *out) {
    smooth<3><<<1536, 1024>>>(in, out), smooth<12><<<4096, 128>>>(in, out);
    nine_points<<<dim3(16, 512), dim3(64, 2)>>>(in, out, 1026);
    nine_points<<<dim3(192, 24), dim3(4, 32)>>>((double *)in, (double *)out, 770);
    seven_points<<<dim3(12, 12, 24), dim3(8, 8, 4)>>>(in, out, 96);
    gemm<<<dim3(2, 64), dim3(128, 1)>>>(in, in + M, out, 600, 256);
    gemm<<<dim3(32, 32), dim3(16, 16)>>>(in, in + M, out, 40, 512);
    gram<192><<<dim3(6, 24), dim3(32, 8)>>>(in, out);
    gemm_transposed<float, 32, 1><<<dim3(7, 7), dim3(32, 32)>>>(in, in + M, out, 224);
    gemm_transposed<double, 16, 0><<<dim3(12, 12), dim3(16, 16)>>>((double *)in, (double *)in + M, (double *)out, 192);
    gemv<<<32, 64>>>((double *)in, (double *)in + M, (double *)out, 300);
}

static void large(float *in, float *out) {
    int *keys = below(4 * M, 4 * M), *bins = zeros<int>(4 * M);
    thin_out<<<4 * M / 512, 512>>>(in, out, 3), spread_out<<<4 * M / 256, 256>>>(in, out, 4);
    look_up<<<4 * M / 1024, 1024>>>(in, keys, out), place<<<4 * M / 256, 256>>>(in, keys, out);
    turn<<<dim3(96, 96), dim3(32, 32)>>>(in, out, 3072, 3072);
    turn_tiles<float, 32, 4, 1><<<dim3(96, 96), dim3(32, 4)>>>(in, out, 3072, 3072);
    halve<<<4 * M / 512, 512>>>(in, out), weigh<<<4 * M / 256, 256>>>(keys, keys, bins);
    nine_points<<<dim3(64, 128), dim3(32, 16)>>>(in, out, 2050);
}

int main() {
    float *in = zeros<float>(16 * M), *out = zeros<float>(16 * M);
    cudaMemset(in, 0x3c, 16 * M * sizeof(float));
    moves(in, out), turns(in, out), sums(in, out), grids(in, out), large(in, out);
    return finish();
}
