// Look-ups in tables, work on rows, sorts, histograms and long loops. The time model is fitted to these.
#include "data.h"

struct Record { int key; float value; short flags; };
struct Columns { float *x, *y, *z; };
template <class T, int N> struct Matrix { T at[N][N]; };
__constant__ float coefficients[32];

__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }

__global__ void triad(const double2 *a, const double2 *b, double2 *c) {
    double2 x = a[gid()], y = b[gid()];
    c[gid()] = make_double2(x.x + 3 * y.x, x.y + 3 * y.y);
}
__global__ void relu_four_each(const float *in, float *out) {
    for (int k = 0; k < 4; k++) {
        int i = (blockIdx.x * 4 + k) * blockDim.x + threadIdx.x;
        out[i] = fmaxf(in[i] - .5f, 0);
    }
}
__global__ void widen(const short *in, long long *out) { out[gid()] = in[gid()]; }
__global__ void to_columns(const float3 *in, Columns out) {
    float3 p = in[gid()];
    out.x[gid()] = p.x, out.y[gid()] = p.y, out.z[gid()] = p.z;
}
__global__ void flag_records(Record *records) {
    if (records[gid()].key & 1) records[gid()].flags = records[gid()].value > .5f;
}
__global__ void halve_image(const uchar4 *in, uchar4 *out, int n) {
    const uchar4 *p = in + 2 * row() * 2 * n + 2 * column();
    uchar4 a = p[0], b = p[1], c = p[2 * n], d = p[2 * n + 1];
    out[row() * n + column()] =
        make_uchar4((a.x + b.x + c.x + d.x) / 4, (a.y + b.y + c.y + d.y) / 4, (a.z + b.z + c.z + d.z) / 4, 255);
}
__global__ void rotate(const float *in, float *out, int n) { out[row() * n + column()] = in[(n - 1 - column()) * n + row()]; }
__global__ void permute(const int *where, const float *in, float *out) { out[where[gid()]] = in[gid()]; }
__global__ void embed(const int *words, const float4 *table, float4 *out) {
    out[gid()] = __ldg(&table[words[gid() / 16] * 16 + gid() % 16]);
}
__global__ void blur_columns(const float *in, float *out, int n) {
    __shared__ float tile[24][32];
    for (int j = threadIdx.y; j < 24; j += 16) tile[j][threadIdx.x] = in[(blockIdx.y * 16 + j) * n + column()];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 9; k++) sum += coefficients[k] * tile[threadIdx.y + k][threadIdx.x];
    out[row() * n + column()] = sum;
}
__global__ void moving_average(const float *in, float *out, int width) {
    float sum = 0;
    for (int k = 0; k < width; k++) sum += in[gid() + k];
    out[gid()] = sum / width;
}
__global__ void horner(const float *in, float *out) {
    float x = in[gid()], y = 0;
    for (int k = 0; k < 32; k++) y = y * x + coefficients[k];
    out[gid()] = y;
}
template <int PAD> __global__ void times_transposed(const float *a, float *c, int n) {
    __shared__ float left[32][32], right[32][32 + PAD];
    int x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int start = 0; start < n; start += 32) {
        left[y][x] = a[row() * n + start + x];
        right[x][y] = a[(blockIdx.x * 32 + y) * n + start + x];
        __syncthreads();
        for (int k = 0; k < 32; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row() * n + column()] = sum;
}
__global__ void distances(const float *points, float *out, int n, int dimensions) {
    float sum = 0;
    for (int k = 0; k < dimensions; k++) {
        float d = points[row() * dimensions + k] - points[column() * dimensions + k];
        sum += d * d;
    }
    out[row() * n + column()] = sqrtf(sum);
}
__global__ void shortest_paths(int *cost, int n, int via) {
    int through = cost[row() * n + via] + cost[via * n + column()];
    if (through < cost[row() * n + column()]) cost[row() * n + column()] = through;
}
template <class T> __global__ void square_matrices(const Matrix<T, 4> *in, Matrix<T, 4> *out) {
    Matrix<T, 4> m = in[gid()], square = {};
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            for (int k = 0; k < 4; k++) square.at[i][j] += m.at[i][k] * m.at[k][j];
    out[gid()] = square;
}
__global__ void largest(const float *in, int *where) {
    __shared__ float best[128];
    __shared__ int at[128];
    int t = threadIdx.x, i = 2 * blockIdx.x * 128 + t;
    at[t] = in[i] > in[i + 128] ? i : i + 128;
    best[t] = fmaxf(in[i], in[i + 128]);
    for (int step = 64; step; step /= 2) {
        __syncthreads();
        if (t < step && best[t + step] > best[t]) best[t] = best[t + step], at[t] = at[t + step];
    }
    if (t == 0) where[blockIdx.x] = at[0];
}
__global__ void dot(const float4 *a, const float4 *b, float *total, int n) {
    __shared__ float warps[32];
    float sum = 0;
    for (int i = gid(); i < n; i += threads()) sum += a[i].x * b[i].x + a[i].y * b[i].y + a[i].z * b[i].z + a[i].w * b[i].w;
    for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < blockDim.x / 32) atomicAdd(total, warps[threadIdx.x]);
}
__global__ void normalise_rows(const float *in, float *out, int n) {
    __shared__ float2 part[256];
    float2 own = {0, 0};
    for (int i = threadIdx.x; i < n; i += 256) {
        float v = in[blockIdx.x * n + i];
        own.x += v, own.y += v * v;
    }
    part[threadIdx.x] = own;
    for (int step = 128; step; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step) {
            part[threadIdx.x].x += part[threadIdx.x + step].x;
            part[threadIdx.x].y += part[threadIdx.x + step].y;
        }
    }
    __syncthreads();
    float mean = part[0].x / n, scale = rsqrtf(part[0].y / n - mean * mean);
    for (int i = threadIdx.x; i < n; i += 256) out[blockIdx.x * n + i] = (in[blockIdx.x * n + i] - mean) * scale;
}
__global__ void scan_warps(const int *in, int *out) {
    int sum = in[gid()];
    for (int step = 1; step < 32; step *= 2) {
        int before = __shfl_up_sync(~0u, sum, step);
        if (threadIdx.x % 32 >= step) sum += before;
    }
    out[gid()] = sum;
}
__global__ void running_sums(const float *in, float *out, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++) out[gid() * n + k] = sum += in[gid() * n + k];
}
__global__ void odd_even_sort(const int *in, int *out) {
    __shared__ int keys[256];
    int t = threadIdx.x;
    keys[t] = in[blockIdx.x * 256 + t], keys[t + 128] = in[blockIdx.x * 256 + t + 128];
    for (int round = 0; round < 256; round++) {
        __syncthreads();
        int i = 2 * t + round % 2;
        if (i < 255 && keys[i] > keys[i + 1]) {
            int kept = keys[i];
            keys[i] = keys[i + 1], keys[i + 1] = kept;
        }
    }
    __syncthreads();
    out[blockIdx.x * 256 + t] = keys[t], out[blockIdx.x * 256 + t + 128] = keys[t + 128];
}
__global__ void rank_keys(const int *keys, int *ranks, int n) {
    int own = keys[gid()], rank = 0;
    for (int i = 0; i < n; i++) rank += keys[i] < own;
    ranks[gid()] = rank;
}
__global__ void histogram2d(const float *x, const float *y, int *bins) {
    atomicAdd(&bins[(int)(x[gid()] * 47.9f) * 48 + (int)(y[gid() + 7] * 47.9f)], 1);
}
__global__ void histogram_wide(const int *values, int *bins, int n) {
    __shared__ int own[2048];
    for (int i = threadIdx.x; i < 2048; i += blockDim.x) own[i] = 0;
    __syncthreads();
    for (int i = gid(); i < n; i += threads()) atomicAdd(&own[values[i] % 2048], 1);
    __syncthreads();
    for (int i = threadIdx.x; i < 2048; i += blockDim.x) atomicAdd(&bins[i], own[i]);
}
__global__ void row_sums_atomic(const float *in, float *sums, int n) { atomicAdd(&sums[row()], in[row() * n + column()]); }
__global__ void ballot_by_hand(const int *in, unsigned *out) {
    __shared__ unsigned bits[8];
    if (threadIdx.x < 8) bits[threadIdx.x] = 0;
    __syncthreads();
    if (in[gid()] & 1) atomicOr(&bits[threadIdx.x / 32], 1u << threadIdx.x % 32);
    __syncthreads();
    if (threadIdx.x < 8) out[blockIdx.x * 8 + threadIdx.x] = bits[threadIdx.x];
}
__global__ void find_word(const unsigned char *text, const unsigned char *word, int length, int *found) {
    int k = 0;
    while (k < length && text[gid() + k] == word[k]) k++;
    if (k == length) *found = 1;
}
__global__ void two_paths(float *out, int steps) {
    float x = gid();
    if (threadIdx.x % 2)
        for (int i = 0; i < steps; i++) x = tanhf(x) + .1f;
    else
        for (int i = 0; i < steps; i++) x = logf(x + 2);
    out[gid()] = x;
}
__global__ void dft(const float *in, float2 *out, int n) {
    float2 sum = {0, 0};
    for (int t = 0; t < n; t++) {
        float sine, cosine;
        sincospif(2.f * (gid() * t % n) / n, &sine, &cosine);
        sum.x += in[t] * cosine, sum.y -= in[t] * sine;
    }
    out[gid()] = sum;
}
__global__ void greatest_divisor(const int *in, int *out) {
    int a = in[gid()] + 1, b = gid() + 1;
    while (b) {
        int rest = a % b;
        a = b, b = rest;
    }
    out[gid()] = a;
}
__global__ void pendulum(double *out, int steps) {
    double angle = 1e-5 * gid(), speed = 0;
    for (int i = 0; i < steps; i++) {
        speed -= .01 * angle / sqrt(1 + angle * angle);
        angle += .01 * speed;
    }
    out[gid()] = angle;
}
__global__ void edit_distance(const unsigned char *text, int *out, int n) {
    int costs[33];
    for (int j = 0; j <= n; j++) costs[j] = j;
    for (int i = 0; i < n; i++) {
        int corner = costs[0]++;
        for (int j = 1; j <= n; j++) {
            int next = min(min(costs[j], costs[j - 1]) + 1, corner + (text[gid() + i] != text[j]));
            corner = costs[j], costs[j] = next;
        }
    }
    out[gid()] = costs[n];
}
__global__ void multiply_atomically(unsigned *products) {
    if (threadIdx.x) return;
    unsigned *own = products + blockIdx.x % 4, old = 1, assumed;
    do old = atomicCAS(own, assumed = old, old * 3 + 1);
    while (old != assumed);
}

static void arrays(float *a, float *b, float *c, int *keys, int *whole) {
    unsigned char *text = array<unsigned char>(4 * M, [](unsigned i) { return scramble(i) % 4; });
    triad<<<M / 512, 512>>>((double2 *)a, (double2 *)b, (double2 *)c);
    relu_four_each<<<4 * M / 4 / 64, 64>>>(a, c);
    widen<<<2 * M / 256, 256>>>((short *)keys, (long long *)c);
    to_columns<<<M / 128, 128>>>((float3 *)a, {c, c + M, c + 2 * M});
    flag_records<<<2048, 256>>>((Record *)below(2 * M, 100));
    halve_image<<<dim3(64, 64), dim3(16, 16)>>>((uchar4 *)a, (uchar4 *)c, 1024);
    rotate<<<dim3(48, 96), dim3(32, 16)>>>(a, c, 1536);
    permute<<<M / 256, 256>>>(array<int>(M, [](unsigned i) { return i * 40503 % M; }), a, c);
    embed<<<M / 256, 256>>>(keys, (float4 *)a, (float4 *)c);
    blur_columns<<<dim3(48, 96), dim3(32, 16)>>>(a, c, 1536);
    moving_average<<<2048, 256>>>(a, c, 65);
    horner<<<2048, 1024>>>(a, c);
    times_transposed<0><<<dim3(10, 10), dim3(32, 32)>>>(a, c, 320);
    times_transposed<1><<<dim3(10, 10), dim3(32, 32)>>>(a, c, 320);
    distances<<<dim3(32, 32), dim3(16, 16)>>>(a, c, 512, 24);
    shortest_paths<<<dim3(32, 128), dim3(32, 8)>>>(below(M, 1000), 1024, 5);
    square_matrices<<<1024, 128>>>((Matrix<float, 4> *)a, (Matrix<float, 4> *)c);
    square_matrices<<<512, 128>>>((Matrix<double, 4> *)a, (Matrix<double, 4> *)c);
    find_word<<<M / 256, 256>>>(text, text + 99, 6, whole);
    edit_distance<<<64, 128>>>(text, whole, 24);
}

int main() {
    float *a = reals<float>(4 * M), *b = reals<float>(4 * M), *c = zeros<float>(4 * M);
    int *keys = below(2 * M, 30000), *whole = zeros<int>(2 * M);
    arrays(a, b, c, keys, whole);
    largest<<<8192, 128>>>(a, whole);
    dot<<<528, 256>>>((float4 *)a, (float4 *)b, zeros<float>(1), M);
    normalise_rows<<<1024, 256>>>(a, c, 2048);
    scan_warps<<<4096, 512>>>(keys, whole);
    running_sums<<<16, 128>>>(a, c, 256);
    odd_even_sort<<<256, 128>>>(keys, whole);
    rank_keys<<<16, 256>>>(keys, whole, 4096);
    histogram2d<<<M / 256, 256>>>(a, b, zeros<int>(48 * 48));
    histogram_wide<<<256, 256>>>(keys, zeros<int>(2048), 2 * M);
    row_sums_atomic<<<dim3(32, 128), dim3(32, 8)>>>(a, zeros<float>(1024), 1024);
    ballot_by_hand<<<M / 256, 256>>>(keys, (unsigned *)whole);
    two_paths<<<512, 256>>>(c, 32);
    dft<<<16, 64>>>(a, (float2 *)c, 1024);
    greatest_divisor<<<2048, 256>>>(keys, whole);
    pendulum<<<256, 256>>>((double *)c, 100);
    multiply_atomically<<<512, 64>>>(zeros<unsigned>(4));
    return finish();
}
