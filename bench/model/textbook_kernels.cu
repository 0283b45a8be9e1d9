// Kernels of the kinds that learners write. The time model and the counters' rules are fitted to these.
#include "data.h"

struct Particle { float x, y, z, mass; };
struct Point { float x, y, z; };
__constant__ float weights[256];

__global__ void move_structs(Particle *p) { p[gid()].x += p[gid()].mass; }
__global__ void copy_points(const Point *in, Point *out) { out[gid()] = in[gid()]; }
__global__ void copy_particles(const Particle *in, Particle *out) { out[gid()] = in[gid()]; }
__global__ void daxpy(double a, const double *x, double *y) { y[gid()] += a * x[gid()]; }
__global__ void matmul_naive(const float *a, const float *b, float *c, int n, bool turned) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int row = turned ? x : y, column = turned ? y : x;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}
template <class T, int TILE, int PAD> __global__ void matmul_tiled(const T *a, const T *b, T *c, int n) {
    __shared__ T left[TILE][TILE + PAD], right[TILE][TILE + PAD];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    T sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}
__global__ void stencil5(const float *in, float *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) / 4;
}
__global__ void stencil_shared(const float *in, float *out) {
    __shared__ float tile[256 + 6];
    tile[threadIdx.x] = in[gid()];
    if (threadIdx.x < 6) tile[256 + threadIdx.x] = in[gid() + 256];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 7; k++) sum += tile[threadIdx.x + k];
    out[gid()] = sum;
}
__global__ void filter_constant(const float *__restrict__ in, float *out) {
    float sum = 0;
    for (int k = 0; k < 16; k++) sum += weights[k] * __ldg(in + gid() + k);
    out[gid()] = sum;
}
__global__ void look_up_constant(const int *in, float *out) { out[gid()] = weights[in[gid()]]; }
__global__ void local_array(const int *in, int *out) {
    int seen[32] = {};
    for (int k = 0; k < 16; k++) seen[in[gid() + k * threads()] & 31]++;
    out[gid()] = seen[in[gid()] & 31];
}
template <class Body> __global__ void nbody(const Body *bodies, float *out, int n) {
    __shared__ Body tile[128];
    Body own = bodies[gid()];
    float pull = 0;
    for (int start = 0; start < n; start += 128) {
        tile[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 128; k++) {
            float x = tile[k].x - own.x, y = tile[k].y - own.y, z = tile[k].z - own.z;
            pull += rsqrtf(x * x + y * y + z * z + 1);
        }
        __syncthreads();
    }
    out[gid()] = pull;
}
__global__ void pairs_in_shared(const float *in, float *out) {
    extern __shared__ float cells[];
    cells[2 * threadIdx.x] = in[2 * gid()];
    cells[2 * threadIdx.x + 1] = in[2 * gid() + 1];
    __syncthreads();
    int other = blockDim.x - 1 - threadIdx.x;
    out[gid()] = cells[2 * other] * cells[2 * other + 1];
}
template <int COUNT, int FROM> __global__ void first_thread_sums(const float *in, float *out) {
    __shared__ float odd[3], cells[256];
    cells[threadIdx.x] = in[gid()];
    if (threadIdx.x < 3) odd[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x) return;
    float sum = odd[blockIdx.x % 3];
    for (int k = FROM; k < COUNT; k++) sum += cells[k];
    out[blockIdx.x] = sum;
}
__global__ void first_thread_loops(const float *in, float *out) {
    __shared__ float cells[256];
    cells[threadIdx.x] = in[gid()];
    __syncthreads();
    if (threadIdx.x) return;
    float sum = 0;
    for (int k = 0; k < blockDim.x; k++) sum += cells[k];
    out[blockIdx.x] = sum;
}
__global__ void scan(const int *in, int *out) {
    __shared__ int cells[512];
    cells[threadIdx.x] = in[gid()];
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        int before = threadIdx.x >= step ? cells[threadIdx.x - step] : 0;
        __syncthreads();
        cells[threadIdx.x] += before;
    }
    out[gid()] = cells[threadIdx.x];
}
__global__ void sum_unrolled(const float *in, float *out) {
    __shared__ float part[256];
    int t = threadIdx.x;
    part[t] = in[gid()];
    __syncthreads();
#pragma unroll
    for (int step = 128; step; step /= 2) {
        if (t < step) part[t] += part[t + step];
        step > 32 ? __syncthreads() : __syncwarp();
    }
    if (t == 0) out[blockIdx.x] = part[0];
}
__global__ void sum_modulo(const float *in, float *out) {
    __shared__ float part[256];
    part[threadIdx.x] = in[gid()];
    __syncthreads();
    for (int step = 1; step < blockDim.x; step *= 2) {
        if (threadIdx.x % (2 * step) == 0) part[threadIdx.x] += part[threadIdx.x + step];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}
__global__ void sum_shuffled(const float *in, float *total) {
    float sum = in[gid()];
    for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
__global__ void row_a_thread(const float *matrix, const float *x, float *y, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += matrix[gid() * n + k] * x[k];
    y[gid()] = sum;
}
__global__ void column_a_thread(const float *matrix, float *y, int rows) {
    float sum = 0;
    for (int k = 0; k < rows; k++) sum += matrix[k * threads() + gid()];
    y[gid()] = sum;
}
__global__ void sum_in_place(const float *matrix, float *y, int rows) {
    for (int k = 0; k < rows; k++) y[gid()] += matrix[k * threads() + gid()];
}
__global__ void mandelbrot(int *out, int n) {
    float cx = gid() % n * 3.f / n - 2, cy = gid() / n * 3.f / n - 1.5f, x = 0, y = 0;
    int steps = 0;
    for (; steps < 256 && x * x + y * y < 4; steps++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    out[gid()] = steps;
}
__global__ void grey(const unsigned char *rgb, unsigned char *out) {
    out[gid()] = .3f * rgb[3 * gid()] + .6f * rgb[3 * gid() + 1] + .1f * rgb[3 * gid() + 2];
}
__global__ void search(const int *sorted, const int *keys, int *out, int n) {
    int low = 0, key = keys[gid()];
    for (int high = n; low < high;) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key) low = middle + 1; else high = middle;
    }
    out[gid()] = low;
}
struct Operation { __device__ virtual float apply(float a, float b) const = 0; };
struct Add : Operation { __device__ float apply(float a, float b) const override { return a + b; } };
struct Sub : Operation { __device__ float apply(float a, float b) const override { return a - b; } };
__global__ void virtual_calls(float *out, int which, int steps) {
    Add add;
    Sub sub;
    const Operation *operation = which ? (Operation *)&add : &sub;
    float x = threadIdx.x;
    for (int i = 0; i < steps; i++) x = operation->apply(x, i);
    out[gid()] = x;
}

int main() {
    float *a = reals<float>(8 * M), *b = reals<float>(M), *c = zeros<float>(8 * M);
    double *d = reals<double>(2 * M), *e = zeros<double>(2 * M);
    int *bytes = below(4 * M, 256), *whole = zeros<int>(4 * M);
    move_structs<<<M / 256, 256>>>((Particle *)c);
    copy_points<<<M / 256, 256>>>((Point *)a, (Point *)c);
    copy_particles<<<M / 256, 256>>>((Particle *)a, (Particle *)c);
    daxpy<<<2 * M / 256, 256>>>(2, d, e);
    for (bool turned : {false, true}) matmul_naive<<<dim3(24, 24), dim3(16, 16)>>>(a, b, c, 384, turned);
    matmul_naive<<<dim3(4, 4), dim3(32, 32)>>>(a, b, c, 128, false);
    matmul_tiled<float, 16, 0><<<dim3(32, 32), dim3(16, 16)>>>(a, b, c, 512);
    matmul_tiled<float, 16, 1><<<dim3(16, 16), dim3(16, 16)>>>(a, b, c, 256);
    matmul_tiled<float, 16, 2><<<dim3(16, 16), dim3(16, 16)>>>(a, b, c, 256);
    matmul_tiled<float, 32, 0><<<dim3(12, 12), dim3(32, 32)>>>(a, b, c, 384);
    matmul_tiled<float, 8, 0><<<dim3(32, 32), dim3(8, 8)>>>(a, b, c, 256);
    matmul_tiled<double, 16, 0><<<dim3(16, 16), dim3(16, 16)>>>(d, d, e, 256);
    stencil5<<<dim3(64, 256), dim3(32, 8)>>>(a, c, 2048);
    stencil5<<<dim3(1024, 8), dim3(1, 128)>>>(a, c, 1024);
    stencil_shared<<<4 * M / 256, 256>>>(a, c);
    filter_constant<<<2 * M / 256, 256>>>(a, c);
    look_up_constant<<<M / 256, 256>>>(bytes, c);
    local_array<<<M / 4 / 256, 256>>>(bytes, whole);
    nbody<<<16, 128>>>((float4 *)a, c, 2048);
    nbody<<<256, 128>>>((Particle *)a, c, 512);
    nbody<<<16, 128>>>((Point *)a, c, 512);
    pairs_in_shared<<<M / 256, 256, 2048>>>(a, c);
    first_thread_sums<256, 0><<<4096, 256>>>(a, c);
    first_thread_sums<8, 1><<<4096, 256>>>(a, c);
    first_thread_sums<4, 0><<<64, 256>>>(a, c);
    first_thread_loops<<<4096, 256>>>(a, c);
    scan<<<M / 512, 512>>>(bytes, whole);
    sum_unrolled<<<2 * M / 256, 256>>>(a, c);
    sum_modulo<<<M / 256, 256>>>(a, c);
    sum_shuffled<<<2 * M / 256, 256>>>(a, c);
    row_a_thread<<<8, 256>>>(a, b, c, 1024);
    row_a_thread<<<256, 256>>>(a, b, c, 64);
    column_a_thread<<<8, 256>>>(a, c, 1024);
    sum_in_place<<<8, 256>>>(a, c, 512);
    mandelbrot<<<1024, 256>>>(whole, 512);
    grey<<<4 * M / 256, 256>>>((unsigned char *)a, (unsigned char *)c);
    search<<<1024, 256>>>(array<int>(M, [](int i) { return i; }), below(M / 4, M), whole, M);
    virtual_calls<<<1024, 256>>>(c, 1, 32);
    return finish();
}
