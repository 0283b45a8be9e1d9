// Image filters, iterative solvers, products, sums, scans and sorts. The time model is fitted to these.
#include "data.h"

struct Pixel { unsigned char r, g, b; };
struct Body { double position[3], speed[3]; };
__constant__ float mask5[25];
__device__ unsigned blocks_done;

__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }

__global__ void difference(const float *a, const float *b, float *c, int n) {
    for (int i = gid(); i < n; i += threads()) c[i] = a[i] - b[i];
}
__global__ void scale_chunks(float *data, int each) {
    for (int k = 0; k < each; k++) data[gid() * each + k] *= 2;
}
__global__ void reverse(const int *in, int *out, int n) { out[n - 1 - gid()] = in[gid()]; }
__global__ void add_by_columns(const float *a, const float *b, float *c, int n) {
    int i = column() * n + row();
    c[i] = a[i] + b[i];
}
__global__ void invert(Pixel *image) {
    Pixel p = image[gid()];
    image[gid()] = {(unsigned char)(255 - p.r), (unsigned char)(255 - p.g), (unsigned char)(255 - p.b)};
}
__global__ void advance(Body *bodies, double dt) {
    for (int k = 0; k < 3; k++) bodies[gid()].position[k] += dt * bodies[gid()].speed[k];
}
__global__ void blur(const float *in, float *out, int n) {
    int x = column(), y = row();
    float sum = 0;
    for (int j = -2; j <= 2; j++)
        for (int i = -2; i <= 2; i++)
            sum += mask5[j * 5 + i + 12] * in[min(max(y + j, 0), n - 1) * n + min(max(x + i, 0), n - 1)];
    out[y * n + x] = sum;
}
__global__ void life(const unsigned char *in, unsigned char *out, int n) {
    int x = column(), y = row(), around = 0;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
            if (i || j) around += in[(y + j + n) % n * n + (x + i + n) % n] & 1;
    out[y * n + x] = around == 3 || (around == 2 && in[y * n + x] & 1);
}
__global__ void sobel_tiled(const float *in, float *out, int n) {
    __shared__ float tile[18][18];
    for (int i = threadIdx.y * 16 + threadIdx.x; i < 18 * 18; i += 256)
        tile[i / 18][i % 18] = in[(blockIdx.y * 16 + i / 18) * n + blockIdx.x * 16 + i % 18];
    __syncthreads();
    int x = threadIdx.x + 1, y = threadIdx.y + 1;
    float across = tile[y - 1][x + 1] + 2 * tile[y][x + 1] + tile[y + 1][x + 1] - tile[y - 1][x - 1] -
                   2 * tile[y][x - 1] - tile[y + 1][x - 1];
    float down = tile[y + 1][x - 1] + 2 * tile[y + 1][x] + tile[y + 1][x + 1] - tile[y - 1][x - 1] -
                 2 * tile[y - 1][x] - tile[y - 1][x + 1];
    out[row() * n + column()] = sqrtf(across * across + down * down);
}
__global__ void heat3d(const double *in, double *out, int n) {
    int x = column(), y = row(), z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * n + y) * n + x;
    if (x && y && z && x < n - 1 && y < n - 1 && z < n - 1)
        out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]) / 6;
}
__global__ void jacobi_flag(const float *in, float *out, int *changed) {
    float next = (in[gid()] + in[gid() + 2]) / 2;
    out[gid() + 1] = next;
    if (fabsf(next - in[gid() + 1]) > .01f) atomicOr(changed, 1);
}
template <int PAD> __global__ void transpose_rows(const double *in, double *out, int n) {
    __shared__ double tile[32][32 + PAD];
    for (int j = threadIdx.y; j < 32; j += 8) tile[j][threadIdx.x] = in[(blockIdx.y * 32 + j) * n + column()];
    __syncthreads();
    for (int j = threadIdx.y; j < 32; j += 8)
        out[(blockIdx.x * 32 + j) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][j];
}
__global__ void matmul_blocked(const float *a, const float *b, float *c, int n) {
    __shared__ float left[64][16], right[16][64];
    int x = threadIdx.x, y = threadIdx.y;
    float sum[4][4] = {};
    for (int start = 0; start < n; start += 16) {
        for (int i = 0; i < 4; i++) {
            left[y * 4 + i][x] = a[(blockIdx.y * 64 + y * 4 + i) * n + start + x];
            right[y][x + 16 * i] = b[(start + y) * n + blockIdx.x * 64 + x + 16 * i];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sum[i][j] += left[y * 4 + i][k] * right[k][x * 4 + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(blockIdx.y * 64 + y * 4 + i) * n + blockIdx.x * 64 + x * 4 + j] = sum[i][j];
}
__global__ void matmul_in_place(const float *a, const float *b, float *c, int n) {
    for (int k = 0; k < n; k++) c[row() * n + column()] += a[row() * n + k] * b[k * n + column()];
}
__global__ void distance(const float *a, const float *b, double *sums, int n) {
    extern __shared__ double part[];
    double sum = 0;
    for (int i = gid(); i < n; i += threads()) sum += (a[i] - b[i]) * (a[i] - b[i]);
    part[threadIdx.x] = sum;
    for (int step = blockDim.x / 2; step; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = part[0];
}
__global__ void sum_in_global(float *data) {
    float *own = data + blockIdx.x * blockDim.x;
    for (int step = blockDim.x / 2; step; step /= 2) {
        if (threadIdx.x < step) own[threadIdx.x] += own[threadIdx.x + step];
        __syncthreads();
    }
}
__global__ void sum_last_block(const int *in, volatile int *sums, int *total) {
    __shared__ int own;
    __shared__ bool last;
    if (threadIdx.x == 0) own = 0;
    __syncthreads();
    atomicAdd(&own, in[gid()]);
    __syncthreads();
    if (threadIdx.x == 0) {
        sums[blockIdx.x] = own;
        __threadfence();
        last = atomicInc(&blocks_done, gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (!last) return;
    int sum = 0;
    for (int i = threadIdx.x; i < gridDim.x; i += blockDim.x) sum += sums[i];
    atomicAdd(total, sum);
}
__global__ void softmax(const float *in, float *out, int n) {
    int start = gid() / 32 * n, lane = gid() % 32;
    float most = 0, sum = 0;
    for (int i = lane; i < n; i += 32) most = fmaxf(most, in[start + i]);
    for (int step = 16; step; step /= 2) most = fmaxf(most, __shfl_xor_sync(~0u, most, step));
    for (int i = lane; i < n; i += 32) sum += expf(in[start + i] - most);
    for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    for (int i = lane; i < n; i += 32) out[start + i] = expf(in[start + i] - most) / sum;
}
__global__ void scan_tree(const int *in, int *out) {
    __shared__ int cells[1024];
    int t = threadIdx.x, base = blockIdx.x * 1024;
    cells[t] = in[base + t], cells[t + 512] = in[base + t + 512];
    for (int step = 1; step < 1024; step *= 2) {
        __syncthreads();
        int i = (t + 1) * 2 * step - 1;
        if (i < 1024) cells[i] += cells[i - step];
    }
    for (int step = 256; step; step /= 2) {
        __syncthreads();
        int i = (t + 1) * 2 * step - 1;
        if (i + step < 1024) cells[i + step] += cells[i];
    }
    __syncthreads();
    out[base + t] = cells[t], out[base + t + 512] = cells[t + 512];
}
__global__ void bitonic(const int *in, int *out) {
    __shared__ int keys[512];
    int t = threadIdx.x;
    keys[t] = in[gid()];
    for (int size = 2; size <= blockDim.x; size *= 2)
        for (int step = size / 2; step; step /= 2) {
            __syncthreads();
            int other = t ^ step;
            if (other > t) {
                int a = keys[t], b = keys[other];
                if ((a > b) == !(t & size)) keys[t] = b, keys[other] = a;
            }
        }
    __syncthreads();
    out[gid()] = keys[t];
}
__global__ void fft(const float2 *in, float2 *out) {
    __shared__ float2 z[256];
    int t = threadIdx.x, base = blockIdx.x * 256;
    for (int i = t; i < 256; i += 128) z[__brev(i) >> 24] = in[base + i];
    for (int half = 1; half < 256; half *= 2) {
        __syncthreads();
        int k = t & (half - 1), i = 2 * (t - k) + k;
        float sine, cosine;
        __sincosf(-3.14159265f * k / half, &sine, &cosine);
        float2 a = z[i], b = z[i + half], w = {b.x * cosine - b.y * sine, b.x * sine + b.y * cosine};
        z[i] = make_float2(a.x + w.x, a.y + w.y);
        z[i + half] = make_float2(a.x - w.x, a.y - w.y);
    }
    __syncthreads();
    for (int i = t; i < 256; i += 128) out[base + i] = z[i];
}
__global__ void letters_global(const unsigned char *text, int *bins) { atomicAdd(&bins[text[gid()] % 26], 1); }
__global__ void letters_shared(const unsigned char *text, int *bins, int n) {
    __shared__ int own[26];
    if (threadIdx.x < 26) own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = gid(); i < n; i += threads()) atomicAdd(&own[text[i] % 26], 1);
    __syncthreads();
    if (threadIdx.x < 26) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
__global__ void keep_small(const int *in, int *out, int *count) {
    if (in[gid()] < 64) out[atomicAdd(count, 1)] = in[gid()];
}
__global__ void count_votes(const int *in, int *counts) {
    unsigned votes = __ballot_sync(~0u, in[gid()] & 1);
    int all = __syncthreads_count(threadIdx.x % 32 == 0 && __popc(votes) > 16);
    if (threadIdx.x == 0) counts[blockIdx.x] = all;
}
__global__ void nearest_centre(const float2 *points, const float2 *centres, float *sums, int k) {
    float2 p = points[gid()];
    float best = 1e9f;
    int which = 0;
    for (int i = 0; i < k; i++) {
        float x = p.x - centres[i].x, y = p.y - centres[i].y;
        if (x * x + y * y < best) best = x * x + y * y, which = i;
    }
    atomicAdd(&sums[2 * which], p.x), atomicAdd(&sums[2 * which + 1], p.y);
}
__global__ void sparse_rows(const int *starts, const int *columns, const float *values, const float *x, float *y) {
    float sum = 0;
    for (int i = starts[gid()]; i < starts[gid() + 1]; i++) sum += values[i] * x[columns[i]];
    y[gid()] = sum;
}
__global__ void darts(int *hits, int throws) {
    unsigned state = scramble(gid());
    int own = 0;
    for (int i = 0; i < throws; i++) {
        float x = (state = state * 1664525 + 1013904223) / 4294967296.f;
        float y = (state = state * 1664525 + 1013904223) / 4294967296.f;
        own += x * x + y * y < 1;
    }
    atomicAdd(hits, own);
}
__global__ void option_price(const float *spot, const float *years, float *price) {
    float s = 50 + 50 * spot[gid()], t = years[gid()], root = .3f * sqrtf(t), d = (logf(s / 75) + .065f * t) / root;
    price[gid()] = s * normcdff(d) - 75 * expf(-.02f * t) * normcdff(d - root);
}
__global__ void integrate(double *out, int steps) {
    double sum = 0;
    for (int i = 0; i < steps; i++) {
        double x = (gid() * steps + i + .5) / threads() / steps;
        sum += sin(x) * exp(-x);
    }
    out[gid()] = sum;
}
__global__ void collatz(int *out) {
    int steps = 0;
    for (unsigned long long n = gid() + 1; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
    out[gid()] = steps;
}
__global__ void is_prime(int *out) {
    int n = gid() + 2, divisor = 2;
    while (divisor * divisor <= n && n % divisor) divisor++;
    out[gid()] = divisor * divisor > n;
}
__global__ void median9(const float *in, float *out) {
    float sorted[9];
    for (int i = 0; i < 9; i++) {
        float value = in[gid() + i];
        int j = i;
        for (; j && sorted[j - 1] > value; j--) sorted[j] = sorted[j - 1];
        sorted[j] = value;
    }
    out[gid()] = sorted[4];
}
__global__ void dot_locked(const float *a, const float *b, int *lock, volatile float *total) {
    float sum = a[gid()] * b[gid()];
    for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    for (bool done = threadIdx.x % 32; !done;)
        if (atomicExch(lock, 1) == 0) {
            __threadfence();
            *total += sum;
            __threadfence();
            atomicExch(lock, 0);
            done = true;
        }
}
__global__ void relax_in_one_block(float *data, int rounds) {
    __shared__ float cells[2][514];
    int t = threadIdx.x + 1;
    cells[0][t] = data[t];
    if (t < 3) cells[t - 1][0] = cells[t - 1][513] = 0;
    for (int round = 0; round < rounds; round++) {
        __syncthreads();
        cells[~round & 1][t] = (cells[round & 1][t - 1] + cells[round & 1][t + 1]) / 2;
    }
    data[t] = cells[rounds & 1][t];
}
__global__ void wait_cycles(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}

static void images(float *a, float *b, float *c, double *d, double *e) {
    unsigned char *bytes = array<unsigned char>(4 * M, scramble);
    for (int blocks : {4, 64, 2048}) difference<<<blocks, 128>>>(a, b, c, M);
    scale_chunks<<<256, 256>>>(c, 32);
    reverse<<<3 * M / 192, 192>>>((int *)a, (int *)c, 3 * M);
    add_by_columns<<<dim3(64, 64), dim3(16, 16)>>>(a, b, c, 1024);
    invert<<<M / 512, 512>>>((Pixel *)bytes);
    advance<<<1024, 256>>>((Body *)e, .1);
    blur<<<dim3(64, 64), dim3(16, 16)>>>(a, c, 1024);
    life<<<dim3(32, 32), dim3(32, 32)>>>(bytes, (unsigned char *)c, 1024);
    sobel_tiled<<<dim3(96, 96), dim3(16, 16)>>>(a, c, 1536);
    heat3d<<<dim3(16, 16, 16), dim3(8, 8, 8)>>>(d, e, 128);
    jacobi_flag<<<M / 256, 256>>>(a, c, zeros<int>(1));
    transpose_rows<0><<<dim3(40, 40), dim3(32, 8)>>>(d, e, 1280);
    transpose_rows<1><<<dim3(40, 40), dim3(32, 8)>>>(d, e, 1280);
    matmul_blocked<<<dim3(8, 8), dim3(16, 16)>>>(a, b, c, 512);
    matmul_in_place<<<dim3(16, 16), dim3(16, 16)>>>(a, b, c, 256);
    letters_global<<<2048, 256>>>(bytes, zeros<int>(26));
    letters_shared<<<264, 512>>>(bytes, zeros<int>(26), 4 * M);
}

int main() {
    float *a = reals<float>(4 * M), *b = reals<float>(4 * M), *c = zeros<float>(4 * M);
    double *d = reals<double>(2 * M), *e = zeros<double>(2 * M);
    int *small = below(2 * M, 256), *whole = zeros<int>(2 * M);
    images(a, b, c, d, e);
    distance<<<512, 128, 128 * 8>>>(a, b, e, 4 * M);
    sum_in_global<<<2048, 512>>>(c);
    sum_last_block<<<4096, 256>>>(small, whole, zeros<int>(1));
    softmax<<<512, 128>>>(a, c, 1024);
    scan_tree<<<1024, 512>>>(small, whole);
    bitonic<<<512, 512>>>(small, whole);
    fft<<<2048, 128>>>((float2 *)a, (float2 *)c);
    keep_small<<<4096, 256>>>(small, whole, zeros<int>(1));
    count_votes<<<2048, 1024>>>(small, whole);
    nearest_centre<<<512, 256>>>((float2 *)a, (float2 *)b, zeros<float>(64), 32);
    int *starts = array<int>(65537, [](unsigned i) { return 16 * i + scramble(i) % 16; });
    sparse_rows<<<256, 256>>>(starts, below(M + 16, 65536), a, b, c);
    darts<<<256, 256>>>(zeros<int>(1), 512);
    option_price<<<2 * M / 128, 128>>>(a, b, c);
    integrate<<<512, 256>>>(e, 16);
    collatz<<<512, 256>>>(whole);
    is_prime<<<1024, 256>>>(whole);
    median9<<<2048, 256>>>(a, c);
    dot_locked<<<64, 128>>>(a, b, zeros<int>(1), c);
    relax_in_one_block<<<1, 512>>>(c, 1000);
    wait_cycles<<<4, 32>>>(200000);
    return finish();
}
