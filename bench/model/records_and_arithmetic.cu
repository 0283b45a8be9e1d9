// Kernels of the kinds that learners write: records, images, small layers and long chains of arithmetic.
#include "data.h"

struct Complex { double re, im; };
struct Star { float x, y, z, vx, vy, vz, mass, age; };
__constant__ float kernel3[9];

__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }

__global__ void multiply(const Complex *a, const Complex *b, Complex *c) {
    Complex x = a[gid()], y = b[gid()];
    c[gid()] = {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}
__global__ void shift(const int *in, int *out, int by, int n) { out[(gid() + by) % n] = in[gid()]; }
__global__ void iota(long long *out, int n) {
    for (int i = gid(); i < n; i += threads()) out[i] = (long long)i * i;
}
__global__ void upper_case(char *text) {
    if (text[gid()] >= 'a' && text[gid()] <= 'z') text[gid()] -= 32;
}
__global__ void age_stars(Star *stars) { stars[gid()].age += stars[gid()].mass; }
__global__ void diagonal(const float *in, float *out, int n) { out[gid()] = in[gid() * (n + 1)]; }
__global__ void add_pitched(const float *a, const float *b, float *c, int width, int pitch) {
    if (column() < width) c[row() * pitch + column()] = a[row() * pitch + column()] + b[row() * pitch + column()];
}
__global__ void swap_axes(const float *in, float *out, int n) {
    out[(blockIdx.z * n + column()) * n + row()] = in[(blockIdx.z * n + row()) * n + column()];
}
template <int PAD> __global__ void transpose_shorts(const short *in, short *out, int n) {
    __shared__ short tile[32][32 + PAD];
    for (int j = threadIdx.y; j < 32; j += 4) tile[j][threadIdx.x] = in[(blockIdx.y * 32 + j) * n + column()];
    __syncthreads();
    for (int j = threadIdx.y; j < 32; j += 4)
        out[(blockIdx.x * 32 + j) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][j];
}
__global__ void sharpen(const unsigned char *in, float *out, int n) {
    float sum = 0;
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++) sum += kernel3[j * 3 + i] * in[(row() + j) * n + column() + i];
    out[row() * n + column()] = sum;
}
__global__ void wave(const double *now, const double *before, double *next) {
    __shared__ double line[256 + 2];
    int t = threadIdx.x + 1, i = gid() + 1;
    line[t] = now[i];
    if (t == 1) line[0] = now[i - 1], line[257] = now[i + 256];
    __syncthreads();
    next[i] = 2 * line[t] - before[i] + .2 * (line[t - 1] - 2 * line[t] + line[t + 1]);
}
__global__ void dense_layer(const float *x, const float *w, float *y, int inputs, int outputs) {
    float sum = 0;
    for (int k = 0; k < inputs; k++) sum += x[row() * inputs + k] * w[k * outputs + column()];
    y[row() * outputs + column()] = fmaxf(sum, 0);
}
__global__ void matmul_ints(const int *a, const int *b, int *c, int n) {
    extern __shared__ int tiles[];
    int side = blockDim.x, x = threadIdx.x, y = threadIdx.y, *left = tiles, *right = tiles + side * side, sum = 0;
    for (int start = 0; start < n; start += side) {
        left[y * side + x] = a[row() * n + start + x];
        right[y * side + x] = b[(start + y) * n + column()];
        __syncthreads();
        for (int k = 0; k < side; k++) sum += left[y * side + k] * right[k * side + x];
        __syncthreads();
    }
    c[row() * n + column()] = sum;
}
__global__ void column_deviation(const double *in, double *out, int rows) {
    double sum = 0, squares = 0;
    for (int k = 0; k < rows; k++) {
        double v = in[k * threads() + gid()];
        sum += v, squares += v * v;
    }
    out[gid()] = sqrt(squares / rows - sum * sum / rows / rows);
}
__global__ void sum_first_add(const int *in, int *out) {
    __shared__ int part[512];
    int t = threadIdx.x;
    part[t] = in[blockIdx.x * 1024 + t] + in[blockIdx.x * 1024 + 512 + t];
    for (int step = 256; step >= 32; step /= 2) {
        __syncthreads();
        if (t < step) part[t] += part[t + step];
    }
    if (t >= 32) return;
    int sum = part[t];
    for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    if (t == 0) out[blockIdx.x] = sum;
}
__global__ void range(const int *in, int *ends) { atomicMin(&ends[0], in[gid()]), atomicMax(&ends[1], in[gid()]); }
__global__ void energy(const double *in, double *total, int n) {
    double sum = 0;
    for (int i = gid(); i < n; i += threads()) sum += in[i] * in[i];
    atomicAdd(total, sum);
}
__global__ void digits(const int *keys, int *counts) {
    __shared__ int own[16];
    if (threadIdx.x < 16) own[threadIdx.x] = 0;
    __syncthreads();
    for (int k = 0; k < 4; k++) atomicAdd(&own[keys[gid() + k * threads()] >> 4 & 15], 1);
    __syncthreads();
    if (threadIdx.x < 16) counts[threadIdx.x * gridDim.x + blockIdx.x] = own[threadIdx.x];
}
__global__ void degrees(const int *keys, int *counts) { atomicAdd(&counts[keys[gid()] % 500], 1); }
__global__ void all_sorted(const int *keys, int *out) {
    int sorted = __syncthreads_and(keys[gid()] <= keys[gid() + 1]);
    if (threadIdx.x == 0) out[blockIdx.x] = sorted;
}
__global__ void interpolate(const float *table, const float *at, float *out) {
    float x = at[gid()] * 60000, rest = x - (int)x;
    out[gid()] = table[(int)x] * (1 - rest) + table[(int)x + 1] * rest;
}
__global__ void gravity(const float2 *at, float2 *pull, int n) {
    float2 own = at[gid()], sum = {0, 0};
    for (int i = 0; i < n; i++) {
        float x = at[i].x - own.x, y = at[i].y - own.y, cube = x * x + y * y + .01f;
        cube *= sqrtf(cube);
        sum.x += x / cube, sum.y += y / cube;
    }
    pull[gid()] = sum;
}
__global__ void julia(unsigned char *image, int n) {
    double x = 3. * column() / n - 1.5, y = 3. * row() / n - 1.5;
    int steps = 0;
    for (; steps < 200 && x * x + y * y < 1000; steps++) {
        double next = x * x - y * y - .8;
        y = 2 * x * y + .156, x = next;
    }
    image[row() * n + column()] = steps;
}
__global__ void ripple(float *image, int n) {
    float d = hypotf(column() - n / 2, row() - n / 2);
    image[row() * n + column()] = 128 + 127 * cosf(d / 10) / (d / 10 + 1);
}
__global__ void random_walk(int *out, int steps) {
    unsigned state = gid() + 1;
    int at = 0;
    for (int i = 0; i < steps; i++) {
        state ^= state << 13, state ^= state >> 17, state ^= state << 5;
        at += state & 1 ? 1 : -1;
    }
    out[gid()] = at;
}
__global__ void serial_scan(const int *in, int *out, int n) {
    for (int i = 1; i < n; i++) out[i] = out[i - 1] + in[i];
}

int main() {
    float *a = reals<float>(4 * M), *b = reals<float>(4 * M), *c = zeros<float>(4 * M);
    double *d = reals<double>(3 * M), *e = zeros<double>(2 * M);
    int *keys = below(3 * M, M), *whole = zeros<int>(3 * M);
    multiply<<<M / 256, 256>>>((Complex *)d, (Complex *)d + M / 2, (Complex *)e);
    shift<<<2 * M / 128, 128>>>(keys, whole, 13, 2 * M);
    iota<<<32, 512>>>((long long *)e, 2 * M);
    upper_case<<<2 * M / 1024, 1024>>>(array<char>(2 * M, scramble));
    age_stars<<<2048, 256>>>((Star *)c);
    diagonal<<<8, 250>>>(a, c, 2000);
    add_pitched<<<dim3(63, 300), dim3(24, 5)>>>(a, b, c, 1500, 1501);
    swap_axes<<<dim3(8, 8, 128), dim3(16, 16)>>>(a, c, 128);
    transpose_shorts<0><<<dim3(64, 64), dim3(32, 4)>>>((short *)a, (short *)c, 2048);
    transpose_shorts<2><<<dim3(64, 64), dim3(32, 4)>>>((short *)a, (short *)c, 2048);
    sharpen<<<dim3(48, 192), dim3(32, 8)>>>((unsigned char *)a, c, 1536);
    wave<<<4096, 256>>>(d, d + M + 8, e);
    dense_layer<<<dim3(16, 16), dim3(32, 4)>>>(a, b, c, 784, 512);
    matmul_ints<<<dim3(20, 20), dim3(16, 16), 2048>>>(keys, keys + M, whole, 320);
    column_deviation<<<32, 128>>>(d, e, 500);
    sum_first_add<<<3072, 512>>>(keys, whole);
    range<<<2048, 256>>>(keys, zeros<int>(2));
    energy<<<128, 256>>>(d, zeros<double>(1), 2 * M);
    digits<<<2048, 256>>>(keys, whole);
    degrees<<<2048, 256>>>(keys, zeros<int>(500));
    all_sorted<<<16384, 96>>>(keys, whole);
    interpolate<<<4096, 256>>>(a, b, c);
    gravity<<<8, 128>>>((float2 *)a, (float2 *)c, 1024);
    julia<<<dim3(40, 40), dim3(16, 16)>>>((unsigned char *)c, 640);
    ripple<<<dim3(64, 64), dim3(16, 16)>>>(c, 1024);
    random_walk<<<400, 128>>>(whole, 400);
    serial_scan<<<1, 1>>>(keys, whole, 4096);
    return finish();
}
