// Applied kernels that were held out from an earlier time model. The present one is fitted to them too.
#include "data.h"

const unsigned ALL = 0xffffffff;

__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }
template <class T> __device__ T all_lanes(T x) {
    for (int d = 1; d < 32; d *= 2) x += __shfl_xor_sync(ALL, x, d);
    return x;
}
template <class T> __device__ T all_threads(T x) {
    __shared__ T sums[32];
    x = all_lanes(x);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = x;
    __syncthreads();
    x = all_lanes(threadIdx.x % 32 < blockDim.x / 32 ? sums[threadIdx.x % 32] : 0);
    __syncthreads();
    return x;
}

// Matrix products
template <class T> __global__ void product_two_by_two(const T *a, const T *b, T *c, int n, int depth) {
    __shared__ T left[32][17], right[16][32];
    int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 32, first = blockIdx.x * 32;
    T sums[2][2] = {};
    for (int from = 0; from < depth; from += 16) {
        for (int i = 0; i < 32; i += 16) left[y + i][x] = a[(top + y + i) * depth + from + x], right[y][x + i] = b[(from + y) * n + first + x + i];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++) sums[i / 2][i % 2] += left[y + i / 2 * 16][k] * right[k][x + i % 2 * 16];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++) c[(top + y + i / 2 * 16) * n + first + x + i % 2 * 16] = sums[i / 2][i % 2];
}
template <class T> __global__ void triangular_product(const T *lower, const T *b, T *c, int n) {
    T sum = 0;
    for (int k = 0; k <= row(); k++) sum += lower[row() * n + k] * b[k * n + column()];
    c[row() * n + column()] = sum;
}
__global__ void linear_relu(const float *x, const float *weights, const float *bias, float *y, int inputs, int outputs) {
    extern __shared__ float cache[];
    for (int i = threadIdx.x; i < inputs; i += blockDim.x) cache[i] = x[blockIdx.y * inputs + i];
    __syncthreads();
    float sum = bias[column()];
    for (int i = 0; i < inputs; i++) sum += cache[i] * weights[i * outputs + column()];
    y[blockIdx.y * outputs + column()] = fmaxf(sum, 0);
}
__global__ void complex_product(const float2 *a, const float2 *b, float2 *c, int n, int depth) {
    float2 sum = {};
    for (int k = 0; k < depth; k++) {
        float2 p = a[row() * depth + k], q = b[k * n + column()];
        sum.x += p.x * q.x - p.y * q.y, sum.y += p.x * q.y + p.y * q.x;
    }
    c[row() * n + column()] = sum;
}
template <class T> __global__ void residual(const T *a, const T *x, const T *b, T *r, int n) {
    T sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) sum += a[blockIdx.x * n + i] * x[i];
    sum = all_threads(sum);
    if (!threadIdx.x) r[blockIdx.x] = b[blockIdx.x] - sum;
}

// Softmax and norms
__global__ void causal_softmax(const float *in, float *out, int n) {
    int own = gid() / 32, length = own % n + 1;
    float most = -1e30f, sum = 0;
    for (int i = threadIdx.x % 32; i < length; i += 32) most = fmaxf(most, in[own * n + i]);
    for (int d = 1; d < 32; d *= 2) most = fmaxf(most, __shfl_xor_sync(ALL, most, d));
    for (int i = threadIdx.x % 32; i < length; i += 32) sum += expf((in[own * n + i] - most) * 0.125f);
    float scale = 1 / all_lanes(sum);
    for (int i = threadIdx.x % 32; i < n; i += 32) out[own * n + i] = i < length ? expf((in[own * n + i] - most) * 0.125f) * scale : 0;
}
template <class T> __global__ void log_softmax(const T *in, T *out, int n) {
    in += blockIdx.x * n, out += blockIdx.x * n;
    T sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) sum += exp(in[i]);
    T shift = log(all_threads(sum));
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = in[i] - shift;
}
__global__ void softmax_of_fours(const float4 *in, float4 *out) {
    float4 x = in[gid()];
    x = {expf(x.x), expf(x.y), expf(x.z), expf(x.w)};
    float sum = all_threads(x.x + x.y + x.z + x.w);
    out[gid()] = {x.x / sum, x.y / sum, x.z / sum, x.w / sum};
}
__global__ void divergence_of_rows(const float *p, const float *q, float *out, int n) {
    float sum = 0;
    for (int i = threadIdx.x % 32; i < n; i += 32) sum += p[gid() / 32 * n + i] * (logf(p[gid() / 32 * n + i]) - logf(q[gid() / 32 * n + i]));
    sum = all_lanes(sum);
    if (threadIdx.x % 32 == 0) out[gid() / 32] = sum;
}
__global__ void group_norm_swish(const float *in, float *out, int n) {
    in += blockIdx.x * n, out += blockIdx.x * n;
    float sum = 0, squares = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) sum += in[i];
    float mean = all_threads(sum) / n;
    for (int i = threadIdx.x; i < n; i += blockDim.x) squares += (in[i] - mean) * (in[i] - mean);
    float scale = rsqrtf(all_threads(squares) / n + 1e-5f);
    for (int i = threadIdx.x; i < n; i += blockDim.x) { float x = (in[i] - mean) * scale; out[i] = x / (1 + expf(-x)); }
}
__global__ void layer_norm_backward(const float *x, const float *dy, const float *gain, float *dx, int n) {
    int first = gid() / 32 * n;
    float plain = 0, weighted = 0;
    for (int i = threadIdx.x % 32; i < n; i += 32) { float g = dy[first + i] * gain[i]; plain += g, weighted += g * x[first + i]; }
    plain = all_lanes(plain) / n, weighted = all_lanes(weighted) / n;
    for (int i = threadIdx.x % 32; i < n; i += 32) dx[first + i] = dy[first + i] * gain[i] - plain - x[first + i] * weighted;
}
template <class T> __global__ void unit_columns(const T *in, T *out, int rows) {
    T squares = 0;
    for (int r = 0; r < rows; r++) squares += in[r * threads() + gid()] * in[r * threads() + gid()];
    T scale = 1 / sqrt(squares);
    for (int r = 0; r < rows; r++) out[r * threads() + gid()] = in[r * threads() + gid()] * scale;
}

// Stencils
template <class T> __global__ void poisson_with_halo(const T *in, const T *source, T *out, int n) {
    __shared__ T tile[18][34];
    int x = threadIdx.x + 1, y = threadIdx.y + 1, i = (row() + 1) * (n + 2) + column() + 1;
    tile[y][x] = in[i];
    if (x == 1) tile[y][0] = in[i - 1], tile[y][33] = in[i + 32];
    if (y == 1) tile[0][x] = in[i - n - 2], tile[17][x] = in[i + 16 * (n + 2)];
    __syncthreads();
    out[i] = (tile[y][x - 1] + tile[y][x + 1] + tile[y - 1][x] + tile[y + 1][x] - source[i]) / 4;
}
__global__ void edges(const float *in, float *out, int n) {
    int x = column(), y = row(), i = y * n + x;
    if (x < 1 || y < 1 || x > n - 2 || y > n - 2) return;
    float across = in[i - n + 1] + 2 * in[i + 1] + in[i + n + 1] - in[i - n - 1] - 2 * in[i - 1] - in[i + n - 1];
    float down = in[i + n - 1] + 2 * in[i + n] + in[i + n + 1] - in[i - n - 1] - 2 * in[i - n] - in[i - n + 1];
    out[i] = sqrtf(across * across + down * down);
}
__global__ void convolve_channels(const float *in, const float *weights, float *out, int n, int channels) {
    float sum = 0;
    for (int c = 0; c < channels; c++)
        for (int k = 0; k < 9; k++) sum += in[(c * (n + 2) + row() + k / 3) * (n + 2) + column() + k % 3] * weights[(blockIdx.z * channels + c) * 9 + k];
    out[(blockIdx.z * n + row()) * n + column()] = sum;
}
template <class T> __global__ void react_and_diffuse(const T *u, const T *v, T *next_u, T *next_v, int n) {
    int x = column(), y = row(), i = y * n + x, west = x ? i - 1 : i, east = x < n - 1 ? i + 1 : i, north = y ? i - n : i, south = y < n - 1 ? i + n : i;
    T reaction = u[i] * v[i] * v[i];
    T a = u[i] + (T)0.16 * (u[west] + u[east] + u[north] + u[south] - 4 * u[i]) - reaction;
    T b = v[i] + (T)0.08 * (v[west] + v[east] + v[north] + v[south] - 4 * v[i]) + reaction;
    next_u[i] = a, next_v[i] = b;
}
__global__ void erode_columns(const float *in, float *out, int n, int reach) {
    float least = 1e30f;
    for (int y = max(row() - reach, 0); y <= min(row() + reach, n - 1); y++) least = fminf(least, in[y * n + column()]);
    out[row() * n + column()] = least;
}

// Particles
template <class T> __global__ void screened_energy(const T *x, const T *y, const T *charge, T *out, int n) {
    __shared__ T xs[64], ys[64], charges[64];
    T sum = 0, px = x[gid()], py = y[gid()];
    for (int from = 0; from < n; from += 64) {
        if (threadIdx.x < 64) xs[threadIdx.x] = x[from + threadIdx.x], ys[threadIdx.x] = y[from + threadIdx.x], charges[threadIdx.x] = charge[from + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 64; j++) {
            T r = sqrt((xs[j] - px) * (xs[j] - px) + (ys[j] - py) * (ys[j] - py) + (T)0.01);
            sum += charges[j] * exp(-r) / r;
        }
        __syncthreads();
    }
    out[gid()] = sum;
}
__global__ void gravity_by_shuffles(const float4 *bodies, float4 *out, int n) {
    float4 own = bodies[gid()], pull = {};
    for (int from = 0; from < n; from += 32) {
        float4 held = bodies[from + threadIdx.x % 32];
        for (int j = 0; j < 32; j++) {
            float dx = __shfl_sync(ALL, held.x, j) - own.x, dy = __shfl_sync(ALL, held.y, j) - own.y, dz = __shfl_sync(ALL, held.z, j) - own.z;
            float r = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f), s = __shfl_sync(ALL, held.w, j) * r * r * r;
            pull.x += dx * s, pull.y += dy * s, pull.z += dz * s;
        }
    }
    out[gid()] = pull;
}
__global__ void flock(const float2 *places, const float2 *speeds, float2 *out, int n) {
    float2 own = places[gid()], sum = {};
    int seen = 1;
    for (int j = 0; j < n; j++) {
        float dx = places[j].x - own.x, dy = places[j].y - own.y;
        if (dx * dx + dy * dy < 0.02f) sum.x += speeds[j].x, sum.y += speeds[j].y, seen++;
    }
    out[gid()] = {sum.x / seen, sum.y / seen};
}
__global__ void springs(const float4 *places, const int *neighbours, float4 *out, int each) {
    float4 own = places[gid()], force = {};
    for (int k = 0; k < each; k++) {
        float4 other = places[gid() + 1 + neighbours[k * threads() + gid()]];
        float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z, s = 1 - 0.1f * rsqrtf(dx * dx + dy * dy + dz * dz + 1e-6f);
        force.x += s * dx, force.y += s * dy, force.z += s * dz;
    }
    out[gid()] = force;
}

// Sorts and scans
__global__ void sort_pairs(const float *keys, float *sorted, int *order) {
    __shared__ float cells[1024];
    __shared__ int places[1024];
    int t = threadIdx.x, n = 2 * blockDim.x, first = blockIdx.x * n;
    for (int i = t; i < n; i += blockDim.x) cells[i] = keys[first + i], places[i] = i;
    for (int size = 2; size <= n; size *= 2)
        for (int step = size / 2; step; step /= 2) {
            __syncthreads();
            int a = 2 * t - (t & step - 1), b = a + step;
            if ((cells[a] > cells[b]) == !(a & size)) {
                float key = cells[a]; cells[a] = cells[b], cells[b] = key;
                int place = places[a]; places[a] = places[b], places[b] = place;
            }
        }
    __syncthreads();
    for (int i = t; i < n; i += blockDim.x) sorted[first + i] = cells[i], order[first + i] = places[i];
}
__global__ void sort_by_counting(const int *in, int *out) {
    __shared__ int keys[512];
    int key = keys[threadIdx.x] = in[gid()] * 512 + threadIdx.x, smaller = 0;
    __syncthreads();
    for (int j = 0; j < blockDim.x; j++) smaller += keys[j] < key;
    out[blockIdx.x * blockDim.x + smaller] = key / 512;
}
__global__ void sort_sixteen(const int *in, int *out) {
    int keys[16];
    for (int i = 0; i < 16; i++) keys[i] = in[i * threads() + gid()];
#pragma unroll
    for (int phase = 0; phase < 16; phase++)
#pragma unroll
        for (int i = phase % 2; i < 15; i += 2) { int low = min(keys[i], keys[i + 1]); keys[i + 1] = max(keys[i], keys[i + 1]), keys[i] = low; }
    for (int i = 0; i < 16; i++) out[i * threads() + gid()] = keys[i];
}
__global__ void select_by_bits(const int *in, int *out, int n, int rank) {
    int found = 0;
    for (int bit = 1 << 15; bit; bit /= 2) {
        int below = 0;
        for (int i = threadIdx.x % 32; i < n; i += 32) below += in[gid() / 32 * n + i] < found + bit;
        found += all_lanes(below) <= rank ? bit : 0;
    }
    if (threadIdx.x % 32 == 0) out[gid() / 32] = found;
}
template <class T> __global__ void scan_four_each(const T *in, T *out) {
    __shared__ T totals[2][512];
    T own[4], sum = 0;
    int t = threadIdx.x, side = 0;
    for (int i = 0; i < 4; i++) own[i] = sum += in[4 * gid() + i];
    totals[0][t] = sum;
    for (int d = 1; d < blockDim.x; d *= 2, side ^= 1) {
        __syncthreads();
        totals[side ^ 1][t] = totals[side][t] + (t >= d ? totals[side][t - d] : 0);
    }
    for (int i = 0; i < 4; i++) out[4 * gid() + i] = own[i] + totals[side][t] - sum;
}
__global__ void scan_segments(const float *in, const int *keys, float *out) {
    float x = in[gid()];
    int starts = keys[gid()] % 8 == 0;
    for (int d = 1; d < 32; d *= 2) {
        float left = __shfl_up_sync(ALL, x, d);
        int started = __shfl_up_sync(ALL, starts, d);
        if (threadIdx.x % 32 >= d) x += starts ? 0 : left, starts |= started;
    }
    out[gid()] = x;
}
__global__ void largest_fall(const float *prices, float *out, int days) {
    float peak = 0, fall = 0;
    for (int day = 0; day < days; day++) { float price = prices[day * threads() + gid()]; peak = fmaxf(peak, price), fall = fmaxf(fall, peak - price); }
    out[gid()] = fall;
}

// Loops in double precision
__global__ void orbit(const double *in, double *out, int steps) {
    double x = 1 + in[gid()], y = 0.1, u = 0.1, v = 0.8;
    for (int i = 0; i < steps; i++) {
        double square = x * x + y * y, pull = 0.01 / (square * sqrt(square));
        u -= pull * x, v -= pull * y, x += 0.01 * u, y += 0.01 * v;
    }
    out[gid()] = x + y;
}
__global__ void simpson(const double *in, double *out, int pieces) {
    double h = in[gid()] / pieces, sum = 0;
    for (int i = 1; i < pieces; i++) sum += (i % 2 ? 4 : 2) * cos(i * h * i * h);
    out[gid()] = sum * h / 3;
}
__global__ void chebyshev(const double *in, const double *terms, double *out, int count) {
    double x = in[gid()], b1 = 0, b2 = 0;
    for (int k = count - 1; k > 0; k--) { double b = 2 * x * b1 - b2 + terms[k]; b2 = b1, b1 = b; }
    out[gid()] = x * b1 - b2 + terms[0];
}
__global__ void lyapunov(const double *in, double *out, int steps) {
    double rate = 3 + 0.99 * in[gid()], x = 0.3, sum = 0;
    for (int i = 0; i < steps; i++) x = rate * x * (1 - x), sum += log(fabs(rate * (1 - 2 * x)) + 1e-9);
    out[gid()] = sum / steps;
}
__global__ void bisect(const double *in, double *out, int steps) {
    double wanted = in[gid()], low = 0, high = 2;
    for (int i = 0; i < steps; i++) { double x = (low + high) / 2; if (((x + 1) * x + 1) * x < wanted) low = x; else high = x; }
    out[gid()] = low;
}
__global__ void binomial_tree(const double *in, double *out) {
    __shared__ double values[513];
    int t = threadIdx.x;
    values[t] = in[gid()];
    if (!t) values[blockDim.x] = 0;
    for (int level = blockDim.x; level; level--) {
        __syncthreads();
        double next = 0.499 * values[t] + 0.5 * values[t + 1];
        __syncthreads();
        if (t < level) values[t] = next;
    }
    if (!t) out[blockIdx.x] = values[0];
}

template <class T> static void both(T *in, T *out) {
    product_two_by_two<<<dim3(7, 7), dim3(16, 16)>>>(in, in + M, out, 224, 320), product_two_by_two<<<dim3(20, 20), dim3(16, 16)>>>(in, in + M, out, 640, 96);
    triangular_product<<<dim3(5, 20), dim3(32, 8)>>>(in, in + M, out, 160), triangular_product<<<dim3(20, 20), dim3(16, 16)>>>(in, in + M, out, 320);
    residual<<<1000, 128>>>(in, in + M, in, out, 1000), residual<<<48, 256>>>(in, in + M, in, out, 9000);
    log_softmax<<<900, 128>>>(in, out, 700), log_softmax<<<16, 512>>>(in, out, 12000);
    unit_columns<<<12, 64>>>(in, out, 120), unit_columns<<<200, 256>>>(in, out, 16);
    poisson_with_halo<<<dim3(30, 60), dim3(32, 16)>>>(in, in + M, out, 960), poisson_with_halo<<<dim3(6, 12), dim3(32, 16)>>>(in, in + M, out, 192);
    react_and_diffuse<<<dim3(28, 112), dim3(32, 8)>>>(in, in + M, out, out + M, 896);
    react_and_diffuse<<<dim3(14, 14), dim3(16, 16)>>>(in, in + M, out, out + M, 224);
    log_softmax<<<3000, 64>>>(in, out, 100), residual<<<300, 512>>>(in, in + M, in, out, 3000);
    product_two_by_two<<<dim3(12, 12), dim3(16, 16)>>>(in, in + M, out, 384, 192), unit_columns<<<64, 128>>>(in, out, 64);
    screened_energy<<<40, 256>>>(in, in + M, in + M / 2, out, 128), scan_four_each<<<2000, 64>>>(in, out);
    screened_energy<<<6, 128>>>(in, in + M, in + M / 2, out, 256), screened_energy<<<220, 128>>>(in, in + M, in + M / 2, out, 64);
    scan_four_each<<<900, 256>>>(in, out), scan_four_each<<<20, 512>>>(in, out);
}

static void floats(float *in, float *out, int *keys) {
    float2 *in2 = (float2 *)in, *out2 = (float2 *)out;
    float4 *in4 = (float4 *)in, *out4 = (float4 *)out;
    linear_relu<<<dim3(4, 8), 128, 3136>>>(in, in + M, in, out, 784, 512), linear_relu<<<dim3(2, 400), 256, 512>>>(in, in + M, in, out, 128, 512);
    complex_product<<<dim3(6, 6), dim3(16, 16)>>>(in2, in2 + M, out2, 96, 200), complex_product<<<dim3(12, 48), dim3(32, 8)>>>(in2, in2 + M, out2, 384, 64);
    causal_softmax<<<768, 256>>>(in, out, 256), causal_softmax<<<256, 128>>>(in, out, 1024), causal_softmax<<<2048, 128>>>(in, out, 64);
    softmax_of_fours<<<1800, 256>>>(in4, out4), softmax_of_fours<<<50, 1024>>>(in4, out4);
    divergence_of_rows<<<450, 256>>>(in, in + 2 * M, out, 300), divergence_of_rows<<<20, 128>>>(in, in + M, out, 2500);
    group_norm_swish<<<512, 256>>>(in, out, 2560), group_norm_swish<<<32, 512>>>(in, out, 10240);
    layer_norm_backward<<<320, 256>>>(in, in + 2 * M, in, out, 512), layer_norm_backward<<<48, 128>>>(in, in + M, in + 2 * M, out, 1280);
    edges<<<dim3(38, 150), dim3(32, 8)>>>(in, out, 1200), edges<<<dim3(16, 16), dim3(16, 16)>>>(in, out, 256);
    convolve_channels<<<dim3(2, 8, 32), dim3(32, 8)>>>(in, in + M, out, 64, 16), convolve_channels<<<dim3(2, 2, 8), dim3(16, 16)>>>(in, in + M, out, 32, 64);
    erode_columns<<<dim3(24, 96), dim3(32, 8)>>>(in, out, 768, 7), erode_columns<<<dim3(4, 32), dim3(32, 4)>>>(in, out, 128, 30);
    gravity_by_shuffles<<<12, 128>>>(in4, out4, 1536), gravity_by_shuffles<<<260, 256>>>(in4, out4, 96);
    group_norm_swish<<<2400, 128>>>(in, out, 384), layer_norm_backward<<<1500, 256>>>(in, in + 2 * M, in, out, 96);
    flock<<<8, 128>>>(in2, in2 + M, out2, 1024), flock<<<200, 256>>>(in2, in2 + M, out2, 128);
    int *near = below(M, 200);
    springs<<<300, 256>>>(in4, near, out4, 12), springs<<<24, 128>>>(in4, near, out4, 48);
    sort_pairs<<<300, 256>>>(in, out, (int *)out + M), sort_pairs<<<4, 512>>>(in, out, (int *)out + M);
    scan_segments<<<4000, 256>>>(in, keys, out), scan_segments<<<100, 256>>>(in, keys, out);
    largest_fall<<<16, 128>>>(in, out, 365), largest_fall<<<240, 256>>>(in, out, 50);
}

static void integers(int *in, int *out) {
    sort_by_counting<<<600, 128>>>(in, out), sort_by_counting<<<20, 512>>>(in, out);
    sort_sixteen<<<250, 256>>>(in, out), sort_sixteen<<<16, 128>>>(in, out);
    select_by_bits<<<200, 256>>>(in, out, 256, 100), select_by_bits<<<12, 128>>>(in, out, 2000, 1000);
}

static void doubles(double *in, double *out) {
    orbit<<<6, 128>>>(in, out, 200), orbit<<<350, 256>>>(in, out, 25);
    simpson<<<20, 64>>>(in, out, 128), simpson<<<450, 256>>>(in, out, 20);
    chebyshev<<<28, 128>>>(in, in + M, out, 300), chebyshev<<<800, 256>>>(in, in + M, out, 40);
    lyapunov<<<8, 256>>>(in, out, 100), lyapunov<<<300, 256>>>(in, out, 20);
    bisect<<<40, 128>>>(in, out, 200), bisect<<<700, 256>>>(in, out, 50);
    binomial_tree<<<10, 512>>>(in, out), binomial_tree<<<600, 128>>>(in, out);
}

int main() {
    float *in = reals<float>(4 * M), *out = zeros<float>(2 * M);
    double *wide = reals<double>(2 * M), *wide_out = zeros<double>(2 * M);
    int *keys = below(M, 65536);
    both(in, out), both(wide, wide_out), floats(in, out, keys), integers(keys, zeros<int>(M)), doubles(wide, wide_out);
    return finish();
}
