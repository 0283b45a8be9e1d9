// Tiles, transposes, steps of sorts and scans, and walks through graphs. The time model is fitted to these.
#include "data.h"

struct Ball { float2 at, speed; float radius; };
struct Sphere { float x, y, z, radius; };
__constant__ Sphere spheres[20];

__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }

__global__ void saxpy(float a, const float *x, float *y, int n) {
    if (gid() < n) y[gid()] = a * x[gid()] + y[gid()];
}
__global__ void add_pairs(const float *in, float *out) { out[gid()] = in[2 * gid()] + in[2 * gid() + 1]; }
__global__ void interleave(const float *left, const float *right, float *out) {
    out[2 * gid()] = left[gid()];
    out[2 * gid() + 1] = right[gid()];
}
__global__ void every_third(const double *in, double *out) { out[3 * gid()] = in[3 * gid()] + 1; }
__global__ void bounce(Ball *balls) {
    Ball ball = balls[gid()];
    ball.at.x += ball.speed.x, ball.at.y += ball.speed.y;
    if (ball.at.y + ball.radius > 2) ball.speed.y = -ball.speed.y;
    balls[gid()] = ball;
}
__global__ void outer_product(const float *a, const float *b, float *out, int n) {
    out[row() * n + column()] = a[row()] * b[column()];
}
__global__ void transpose_writing_rows(const int *in, int *out, int n) {
    out[row() * n + column()] = in[column() * n + row()];
}
__global__ void transpose_in_place(float *data, int n) {
    if (column() <= row()) return;
    float kept = data[row() * n + column()];
    data[row() * n + column()] = data[column() * n + row()];
    data[column() * n + row()] = kept;
}
__global__ void mirror_blocks(const float4 *in, float4 *out) {
    extern __shared__ float4 parked[];
    parked[threadIdx.x] = in[gid()];
    __syncthreads();
    out[gid()] = parked[blockDim.x - 1 - threadIdx.x];
}
__global__ void red_black(float *u, int n, int colour) {
    int x = column() + 1, y = row() + 1, i = y * n + x;
    if ((x + y) % 2 == colour) u[i] = (u[i - 1] + u[i + 1] + u[i - n] + u[i + n]) / 4;
}
__global__ void pool(const float *in, float *out, int n, int side) {
    float most = 0;
    for (int j = 0; j < side; j++)
        for (int i = 0; i < side; i++) most = fmaxf(most, in[(row() * side + j) * n * side + column() * side + i]);
    out[row() * n + column()] = most;
}
__global__ void convolve_tiled(const float *in, const float *taps, float *out) {
    __shared__ float window[128 + 16], own[17];
    window[threadIdx.x] = in[gid()];
    if (threadIdx.x < 16) window[128 + threadIdx.x] = in[gid() + 128];
    if (threadIdx.x < 17) own[threadIdx.x] = taps[threadIdx.x];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 17; k++) sum += window[threadIdx.x + k] * own[k];
    out[gid()] = sum;
}
__global__ void matmul_doubles(const double *a, const double *b, double *c, int n) {
    double sum = 0;
    for (int k = 0; k < n; k++) sum += a[row() * n + k] * b[k * n + column()];
    c[row() * n + column()] = sum;
}
__global__ void matmul_two_each(const float *a, const float *b, float *c, int n) {
    __shared__ float left[16][16], right[16][32];
    int x = threadIdx.x, y = threadIdx.y, first = blockIdx.x * 32 + x;
    float one = 0, two = 0;
    for (int start = 0; start < n; start += 16) {
        left[y][x] = a[row() * n + start + x];
        right[y][x] = b[(start + y) * n + first];
        right[y][x + 16] = b[(start + y) * n + first + 16];
        __syncthreads();
        for (int k = 0; k < 16; k++) one += left[y][k] * right[k][x], two += left[y][k] * right[k][x + 16];
        __syncthreads();
    }
    c[row() * n + first] = one, c[row() * n + first + 16] = two;
}
__global__ void row_by_block(const float *matrix, const float *x, float *y, int n) {
    __shared__ float part[64];
    float sum = 0;
    for (int k = threadIdx.x; k < n; k += 64) sum += matrix[blockIdx.x * n + k] * x[k];
    part[threadIdx.x] = sum;
    for (int step = 32; step; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
    }
    if (threadIdx.x == 0) y[blockIdx.x] = part[0];
}
__global__ void least_interleaved(const double *in, double *out) {
    extern __shared__ double cells[];
    cells[threadIdx.x] = in[gid()];
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        int i = 2 * step * threadIdx.x;
        if (i + step < blockDim.x) cells[i] = fmin(cells[i], cells[i + step]);
    }
    if (threadIdx.x == 0) out[blockIdx.x] = cells[0];
}
__global__ void sum_chunks(const int *in, unsigned long long *total, int each) {
    unsigned long long sum = 0;
    for (int k = 0; k < each; k++) sum += in[gid() * each + k];
    atomicAdd(total, sum);
}
__global__ void fold_half(float *data) { data[gid()] += data[gid() + threads()]; }
__global__ void scan_two_buffers(const float *in, float *out) {
    __shared__ float cells[2][1024];
    int t = threadIdx.x, from = 0;
    cells[0][t] = in[gid()];
    for (int step = 1; step < 1024; step *= 2, from ^= 1) {
        __syncthreads();
        cells[from ^ 1][t] = cells[from][t] + (t >= step ? cells[from][t - step] : 0);
    }
    out[gid()] = cells[from][t];
}
__global__ void bitonic_step(int *keys, int size, int step) {
    int other = gid() ^ step;
    if (other < gid()) return;
    int a = keys[gid()], b = keys[other];
    if ((a > b) == !(gid() & size)) keys[gid()] = b, keys[other] = a;
}
__global__ void compact_by_warps(const int *in, int *out, int *count) {
    int value = in[gid()], lane = threadIdx.x % 32, base = 0;
    unsigned keep = __ballot_sync(~0u, value % 3 == 0);
    if (lane == 0) base = atomicAdd(count, 32);
    base = __shfl_sync(~0u, base, 0);
    if (keep >> lane & 1) out[base + __popc(keep & ((1u << lane) - 1))] = value;
}
__global__ void add_edges(const int *to, const float *weight, float *sums) { atomicAdd(&sums[to[gid()]], weight[gid()]); }
__global__ void brightness(const unsigned char *pixels, int *bins) {
    __shared__ int own[64];
    if (threadIdx.x < 64) own[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&own[pixels[gid()] / 4], 1);
    __syncthreads();
    if (threadIdx.x < 64) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
__global__ void column_sums(const float *in, float *sums, int n) { atomicAdd(&sums[column()], in[row() * n + column()]); }
__global__ void visit(const int *edges, const int *level, int *next, int now) {
    if (level[gid()] != now) return;
    for (int k = 0; k < 8; k++)
        if (level[edges[8 * gid() + k]] > now) next[edges[8 * gid() + k]] = now + 1;
}
__global__ void follow(const int *parent, int *out, int hops) {
    int at = gid();
    for (int i = 0; i < hops; i++) at = parent[at];
    out[gid()] = at;
}
__global__ void trace(float *image, int n) {
    float x = column() / (float)n, y = row() / (float)n, nearest = 0;
    for (const Sphere &s : spheres) {
        float away = (x - s.x) * (x - s.x) + (y - s.y) * (y - s.y);
        if (away < s.radius * s.radius) nearest = fmaxf(nearest, s.z + sqrtf(s.radius * s.radius - away));
    }
    image[row() * n + column()] = nearest;
}
__global__ void potential(const float4 *atoms, float *out, int count) {
    float sum = 0, x = gid() * 1e-4f;
    for (int i = 0; i < count; i++) {
        float4 a = atoms[i];
        sum += a.w / sqrtf((a.x - x) * (a.x - x) + a.y * a.y + a.z * a.z);
    }
    out[gid()] = sum;
}
__global__ void sigmoid(const float *in, float *out) { out[gid()] = 1 / (1 + expf(-in[gid()])) + powf(in[gid()], 2.2f); }
__global__ void newton(double *out, int steps) {
    double target = gid() + 2, x = target;
    for (int i = 0; i < steps; i++) x = (x + target / x) / 2;
    out[gid()] = x;
}
__global__ void checksum(unsigned *out, int rounds) {
    unsigned crc = gid();
    for (int i = 0; i < rounds; i++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    out[gid()] = crc;
}
__global__ void count_locked(int *locks, volatile int *counts) {
    if (threadIdx.x) return;
    int which = blockIdx.x % 2;
    while (atomicCAS(&locks[which], 0, 1)) {}
    __threadfence();
    counts[which] += 1;
    __threadfence();
    atomicExch(&locks[which], 0);
}

int main() {
    float *a = reals<float>(4 * M), *b = reals<float>(2 * M), *c = zeros<float>(4 * M);
    double *d = reals<double>(2 * M), *e = zeros<double>(2 * M);
    int *keys = below(2 * M, M / 4), *whole = zeros<int>(4 * M);
    cudaMemcpyToSymbol(spheres, a, sizeof spheres, 0, cudaMemcpyDeviceToDevice);
    saxpy<<<3000, 1000>>>(2, a, c, 3000000);
    saxpy<<<10000, 48>>>(2, a, c, 480000);
    add_pairs<<<2 * M / 512, 512>>>(a, c);
    interleave<<<2 * M / 256, 256>>>(a, b, c);
    every_third<<<2048, 256>>>(d, e);
    bounce<<<2048, 256>>>((Ball *)reals<float>(3 * M));
    outer_product<<<dim3(64, 64), dim3(32, 32)>>>(a, b, c, 2048);
    transpose_writing_rows<<<dim3(20, 320), dim3(64, 4)>>>(keys, whole, 1280);
    transpose_in_place<<<dim3(96, 96), dim3(16, 16)>>>(c, 1536);
    mirror_blocks<<<M / 512, 512, 512 * 16>>>((float4 *)a, (float4 *)c);
    red_black<<<dim3(48, 192), dim3(32, 8)>>>(c, 1538, 0);
    pool<<<dim3(32, 32), dim3(16, 16)>>>(a, c, 512, 4);
    convolve_tiled<<<M / 128, 128>>>(a, b, c);
    matmul_doubles<<<dim3(8, 32), dim3(32, 8)>>>(d, d, e, 256);
    matmul_two_each<<<dim3(12, 24), dim3(16, 16)>>>(a, b, c, 384);
    row_by_block<<<1024, 64>>>(a, b, c, 4096);
    least_interleaved<<<2048, 512, 512 * 8>>>(d, e);
    sum_chunks<<<64, 256>>>(keys, zeros<unsigned long long>(1), 128);
    fold_half<<<8192, 256>>>(c);
    scan_two_buffers<<<1024, 1024>>>(a, c);
    bitonic_step<<<8192, 256>>>(below(2 * M, 1000), 1024, 4);
    compact_by_warps<<<2048, 256>>>(keys, whole, zeros<int>(1));
    add_edges<<<4096, 256>>>(keys, a, c);
    brightness<<<4096, 256>>>(array<unsigned char>(M, scramble), zeros<int>(64));
    column_sums<<<dim3(64, 64), dim3(16, 16)>>>(a, zeros<float>(1024), 1024);
    visit<<<1024, 256>>>(keys, below(M / 4, 4), whole, 1);
    follow<<<64, 128>>>(keys, whole, 64);
    trace<<<dim3(48, 48), dim3(16, 16)>>>(c, 768);
    potential<<<128, 128>>>((float4 *)a, c, 512);
    sigmoid<<<4096, 256>>>(a, c);
    newton<<<1024, 256>>>(e, 20);
    checksum<<<200, 512>>>((unsigned *)whole, 512);
    count_locked<<<200, 128>>>(zeros<int>(2), whole);
    return finish();
}
