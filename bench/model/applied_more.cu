// More applied kernels, of the kinds in applied_rows.cu and applied_numerics.cu.
#include "data.h"

const unsigned ALL = 0xffffffff;

__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }
template <class T> __device__ T lanes_sum(T x) {
    for (int d = 16; d; d >>= 1) x += __shfl_down_sync(ALL, x, d);
    return __shfl_sync(ALL, x, 0);
}

template <class T> __global__ void times_transposed(const T *a, const T *b, T *c, int n, int depth) {
    if (row() >= n || column() >= n) return;
    T sum = 0;
    for (int k = 0; k < depth; k++) sum += a[k * n + row()] * b[k * n + column()];
    c[row() * n + column()] = 2 * sum + c[row() * n + column()];
}
__global__ void product_strips(const float *a, const float *b, float *c, int n, int depth) {
    __shared__ float left[64][8], right[8][64];
    int t = threadIdx.x, x = t % 64, y = t / 64;
    float sums[8] = {};
    for (int from = 0; from < depth; from += 8) {
        left[t / 8][t % 8] = a[(blockIdx.y * 64 + t / 8) * depth + from + t % 8];
        right[y][x] = b[(from + y) * n + blockIdx.x * 64 + x];
        __syncthreads();
        for (int k = 0; k < 8; k++)
            for (int i = 0; i < 8; i++) sums[i] += left[y * 8 + i][k] * right[k][x];
        __syncthreads();
    }
    for (int i = 0; i < 8; i++) c[(blockIdx.y * 64 + y * 8 + i) * n + blockIdx.x * 64 + x] = sums[i];
}
template <class T> __global__ void small_products(const T *a, const T *b, T *c) {
    __shared__ T left[256], right[256];
    left[threadIdx.x] = a[gid()], right[threadIdx.x] = b[gid()];
    __syncthreads();
    T sum = 0;
    for (int k = 0; k < 16; k++) sum += left[threadIdx.x / 16 * 16 + k] * right[k * 16 + threadIdx.x % 16];
    c[gid()] = sum;
}
__global__ void dense_layer(const float4 *weights, const float4 *x, float *y, int n) {
    float sum = 0;
    for (int i = threadIdx.x % 32; i < n; i += 32) {
        float4 w = weights[gid() / 32 * n + i], v = x[i];
        sum += w.x * v.x + w.y * v.y + w.z * v.z + w.w * v.w;
    }
    sum = lanes_sum(sum);
    if (threadIdx.x % 32 == 0) y[gid() / 32] = 1 / (1 + expf(-sum));
}
__global__ void shortest_paths(const int *a, int *c, int n) {
    int best = 1 << 30;
    for (int k = 0; k < n; k++) best = min(best, a[row() * n + k] + a[k * n + column()]);
    c[row() * n + column()] = best;
}
template <class T> __global__ void cross_entropy(const T *logits, T *loss, int n) {
    const T *own = logits + gid() / 32 * n;
    T most = -1e30, sum = 0;
    for (int i = threadIdx.x % 32; i < n; i += 32) most = max(most, own[i]);
    for (int d = 16; d; d >>= 1) most = max(most, __shfl_xor_sync(ALL, most, d));
    for (int i = threadIdx.x % 32; i < n; i += 32) sum += exp(own[i] - most);
    sum = lanes_sum(sum);
    if (threadIdx.x % 32 == 0) loss[gid() / 32] = log(sum) + most - own[gid() / 32 % n];
}
__global__ void softmax_cached(const float *in, float *out, int n) {
    extern __shared__ float cache[];
    __shared__ float part[32];
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) sum += cache[i] = __expf(in[blockIdx.x * n + i]);
    sum = lanes_sum(sum);
    if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = sum;
    __syncthreads();
    sum = 0;
    for (int w = 0; w < blockDim.x / 32; w++) sum += part[w];
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[blockIdx.x * n + i] = cache[i] / sum;
}
__global__ void softmax_backward(const float *__restrict__ y, const float *__restrict__ dy, float *__restrict__ dx, int n) {
    int first = gid() / 32 * n;
    float sum = 0;
    for (int i = threadIdx.x % 32; i < n; i += 32) sum += y[first + i] * dy[first + i];
    sum = lanes_sum(sum);
    for (int i = threadIdx.x % 32; i < n; i += 32) dx[first + i] = y[first + i] * (dy[first + i] - sum);
}
__global__ void softmax_channels(const float *in, float *out, int channels) {
    float sum = 0;
    for (int c = 0; c < channels; c++) sum += expf(in[c * threads() + gid()]);
    for (int c = 0; c < channels; c++) out[c * threads() + gid()] = expf(in[c * threads() + gid()]) / sum;
}
__global__ void add_and_normalise(const float4 *in, const float4 *skip, float4 *out) {
    __shared__ float sums[32], squares[32];
    float4 a = in[gid()], b = skip[gid()];
    a = {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
    float sum = lanes_sum(a.x + a.y + a.z + a.w), square = lanes_sum(a.x * a.x + a.y * a.y + a.z * a.z + a.w * a.w);
    int lane = threadIdx.x % 32;
    if (!lane) sums[threadIdx.x / 32] = sum, squares[threadIdx.x / 32] = square;
    __syncthreads();
    float mean = lanes_sum(lane < blockDim.x / 32 ? sums[lane] : 0) / (4 * blockDim.x);
    float scale = rsqrtf(lanes_sum(lane < blockDim.x / 32 ? squares[lane] : 0) / (4 * blockDim.x) - mean * mean);
    out[gid()] = {(a.x - mean) * scale, (a.y - mean) * scale, (a.z - mean) * scale, (a.w - mean) * scale};
}
template <class T> __global__ void standardise(T *data, int n) {
    __shared__ T sums[256], squares[256];
    T *own = data + blockIdx.x * n, sum = 0, square = 0;
    int t = threadIdx.x;
    for (int i = t; i < n; i += 256) sum += own[i], square += own[i] * own[i];
    sums[t] = sum, squares[t] = square;
    for (int d = 128; d; d >>= 1) {
        __syncthreads();
        if (t < d) sums[t] += sums[t + d], squares[t] += squares[t + d];
    }
    __syncthreads();
    T mean = sums[0] / n, deviation = sqrt(squares[0] / n - mean * mean);
    for (int i = t; i < n; i += 256) own[i] = (own[i] - mean) / deviation;
}
__global__ void cosine_rows(const float *a, const float *b, float *out, int n) {
    float ab = 0, aa = 0, bb = 0;
    for (int i = gid() / 32 * n + threadIdx.x % 32; i < (gid() / 32 + 1) * n; i += 32) ab += a[i] * b[i], aa += a[i] * a[i], bb += b[i] * b[i];
    ab = lanes_sum(ab), aa = lanes_sum(aa), bb = lanes_sum(bb);
    if (threadIdx.x % 32 == 0) out[gid() / 32] = ab / sqrtf(aa * bb);
}
template <class T> __global__ void wave(const T *now, T *before, int n) {
    int x = column(), y = row(), i = y * n + x;
    if (x < 2 || y < 2 || x >= n - 2 || y >= n - 2) return;
    T close = now[i - 1] + now[i + 1] + now[i - n] + now[i + n], far = now[i - 2] + now[i + 2] + now[i - 2 * n] + now[i + 2 * n];
    before[i] = 2 * now[i] - before[i] + (T)0.01 * (16 * close - far - 60 * now[i]);
}
__global__ void life(const unsigned char *in, unsigned char *out, int n) {
    int count = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) count += in[(row() + dy + n) % n * n + (column() + dx + n) % n] & 1;
    out[row() * n + column()] = count == 3 || (count == 4 && in[row() * n + column()] & 1);
}
__global__ void filter(const float *in, const float *taps, float *out, int count) {
    extern __shared__ float cache[];
    for (int i = threadIdx.x; i < blockDim.x + count; i += blockDim.x) cache[i] = in[blockIdx.x * blockDim.x + i];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < count; k++) sum += cache[threadIdx.x + k] * taps[k];
    out[gid()] = sum;
}
__global__ void bilateral(const float *in, float *out, int n) {
    float here = in[row() * n + column()], sum = 0, weights = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++) {
            float other = in[min(max(row() + dy, 0), n - 1) * n + min(max(column() + dx, 0), n - 1)];
            float weight = expf(-(other - here) * (other - here) * 8 - (dx * dx + dy * dy) * 0.1f);
            sum += weight * other, weights += weight;
        }
    out[row() * n + column()] = sum / weights;
}
__global__ void red_black(double *grid, int n) {
    int y = row() + 1, x = 2 * column() + 1 + y % 2, i = y * (n + 2) + x;
    grid[i] += 1.5 * (0.25 * (grid[i - 1] + grid[i + 1] + grid[i - n - 2] + grid[i + n + 2]) - grid[i]);
}
template <class T> __global__ void lennard_jones(const T *x, const T *y, T *force, int n) {
    T fx = 0, fy = 0, px = x[gid()], py = y[gid()];
    for (int j = 0; j < n; j++) {
        T dx = x[j] - px, dy = y[j] - py, square = dx * dx + dy * dy;
        if (j != gid() && square < (T)0.1) {
            T inverse = 1 / (square + (T)0.01), sixth = inverse * inverse * inverse, f = sixth * (sixth - (T)0.5) * inverse;
            fx += f * dx, fy += f * dy;
        }
    }
    force[gid()] = fx, force[gid() + threads()] = fy;
}
template <class T> __global__ void vortices(const T *x, const T *y, T *out, int n) {
    __shared__ T xs[128], ys[128];
    T u = 0, v = 0, px = x[gid()], py = y[gid()];
    for (int from = 0; from < n; from += 128) {
        xs[threadIdx.x] = x[from + threadIdx.x], ys[threadIdx.x] = y[from + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 128; j++) {
            T dx = px - xs[j], dy = py - ys[j], s = rsqrt(dx * dx + dy * dy + (T)1e-3);
            u -= dy * s * s, v += dx * s * s;
        }
        __syncthreads();
    }
    out[gid()] = u, out[gid() + threads()] = v;
}
__global__ void density(const float4 *points, float *out, int n) {
    float4 own = points[gid() / 32];
    float sum = 0;
    for (int j = threadIdx.x % 32; j < n; j += 32) {
        float4 p = points[j];
        sum += p.w * __expf(-(p.x - own.x) * (p.x - own.x) - (p.y - own.y) * (p.y - own.y) - (p.z - own.z) * (p.z - own.z));
    }
    sum = lanes_sum(sum);
    if (threadIdx.x % 32 == 0) out[gid() / 32] = sum;
}
__global__ void bitonic_step(int *keys, int k, int j) {
    int other = gid() ^ j;
    if (other > gid() && (keys[gid()] > keys[other]) == !(gid() & k)) { int a = keys[gid()]; keys[gid()] = keys[other], keys[other] = a; }
}
__global__ void merge_in_block(const int *in, int *out) {
    __shared__ int keys[2][512];
    int t = threadIdx.x, side = 0;
    keys[0][t] = in[gid()];
    for (int run = 1; run < blockDim.x; run *= 2, side ^= 1) {
        __syncthreads();
        int key = keys[side][t], first = (t & -run) ^ run, low = 0, high = run, late = (t & run) != 0;
        while (low < high) { int middle = (low + high) / 2; if (keys[side][first + middle] < key + late) low = middle + 1; else high = middle; }
        keys[side ^ 1][(t & -2 * run) + (t & run - 1) + low] = key;
    }
    __syncthreads();
    out[gid()] = keys[side][t];
}
__global__ void radix_in_block(const int *in, int *out, int bits) {
    __shared__ int keys[1024], counts[32];
    int t = threadIdx.x, key = in[gid()];
    for (int bit = 0; bit < bits; bit++) {
        unsigned ones = __ballot_sync(ALL, key >> bit & 1);
        if (t % 32 == 0) counts[t / 32] = __popc(ones);
        __syncthreads();
        int before = __popc(ones & (1u << t % 32) - 1), all = 0;
        for (int w = 0; w < blockDim.x / 32; w++) all += counts[w], before += w < t / 32 ? counts[w] : 0;
        keys[key >> bit & 1 ? blockDim.x - all + before : t - before] = key;
        __syncthreads();
        key = keys[t];
    }
    out[gid()] = key;
}
__global__ void median_of_nine(const float *in, float *out) {
    float v[9];
    for (int i = 0; i < 9; i++) v[i] = in[gid() + i];
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++) { float low = fminf(v[i], v[j]); v[j] = fmaxf(v[i], v[j]), v[i] = low; }
    out[gid()] = v[4];
}
__global__ void best_four(const float *in, float4 *out, int n) {
    float a = 0, b = 0, c = 0, d = 0;
    for (int i = 0; i < n; i++) {
        float x = in[i * threads() + gid()];
        if (x > a) d = c, c = b, b = a, a = x; else if (x > b) d = c, c = b, b = x; else if (x > c) d = c, c = x; else if (x > d) d = x;
    }
    out[gid()] = {a, b, c, d};
}
template <class T> __global__ void scan_chunks(const T *in, T *out, int n) {
    __shared__ T totals[32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    T carry = 0;
    for (int i = blockIdx.x * n + threadIdx.x; i < (blockIdx.x + 1) * n; i += blockDim.x) {
        T x = in[i];
        for (int d = 1; d < 32; d *= 2) { T y = __shfl_up_sync(ALL, x, d); x += lane >= d ? y : 0; }
        if (lane == 31) totals[warp] = x;
        __syncthreads();
        T total = lane < blockDim.x / 32 ? totals[lane] : 0;
        out[i] = x + carry + lanes_sum(lane < warp ? total : 0);
        carry += lanes_sum(total);
        __syncthreads();
    }
}
__global__ void recurrence(const float *__restrict__ gate, const float *__restrict__ in, float *__restrict__ out, int steps, int width) {
    float state = 0;
    for (int s = 0; s < steps; s++) out[s * width + gid()] = state = gate[s * width + gid()] * state + in[s * width + gid()];
}
__global__ void compact(const int *in, int *out, int n) {
    int first = gid() / 32 * n, lane = threadIdx.x % 32, kept = 0;
    for (int i = lane; i < n; i += 32) {
        int x = in[first + i];
        unsigned odd = __ballot_sync(ALL, x & 1);
        if (x & 1) out[first + kept + __popc(odd & (1u << lane) - 1)] = x;
        kept += __popc(odd);
    }
}
__global__ void kepler(const double *in, double *out, int steps) {
    double mean = 3 * in[gid()], angle = mean;
    for (int i = 0; i < steps; i++) angle -= (angle - 0.3 * sin(angle) - mean - 1e-3 * i) / (1 - 0.3 * cos(angle));
    out[gid()] = angle;
}
__global__ void oscillator(const double *in, double *out, int steps) {
    double x = in[gid()], v = 0, h = 0.01;
    for (int i = 0; i < steps; i++) {
        double a = (1 - x * x) * v - x, x2 = x + h / 2 * v, v2 = v + h / 2 * a;
        x += h * v2, v += h * ((1 - x2 * x2) * v2 - x2);
    }
    out[gid()] = x;
}
__global__ void entropy(const double *in, double *out, int n) {
    double sum = 0;
    for (int i = gid(); i < n; i += threads()) sum -= in[i] * log(in[i]);
    out[gid()] = sum;
}
__global__ void arc_length(double *out, int each) {
    double sum = 0;
    for (int i = 0; i < each; i++) { double x = (gid() + (i + 0.5) / each) * 1e-4; sum += sqrt(1 + 4 * x * x); }
    out[gid()] = sum;
}
__global__ void legendre(const double *in, double *out, int degree) {
    double x = in[gid()], last = 1, now = x;
    for (int k = 2; k <= degree; k++) { double next = ((2 * k - 1) * x * now - (k - 1) * last) / k; last = now, now = next; }
    out[gid()] = now;
}
__global__ void random_walk(double *out, int steps) {
    unsigned state = gid() + 1;
    double price = 100;
    for (int i = 0; i < steps; i++) state = scramble(state), price *= exp(0.02 * (state * 0x1p-32 - 0.5));
    out[gid()] = fmax(price - 100, 0.0);
}
__global__ void adam(float *weights, const float *slope, float *mean, float *square, int n) {
    for (int i = gid(); i < n; i += threads()) {
        float g = slope[i], m = mean[i] = 0.9f * mean[i] + 0.1f * g, s = square[i] = 0.99f * square[i] + 0.01f * g * g;
        weights[i] -= 1e-3f * m / (sqrtf(s) + 1e-8f);
    }
}

template <class T> static void both(T *in, T *out) {
    times_transposed<<<dim3(13, 13), dim3(16, 16)>>>(in, in + M, out, 200, 150), times_transposed<<<dim3(20, 80), dim3(32, 8)>>>(in, in + M, out, 640, 24);
    small_products<<<3000, 256>>>(in, in + M, out), small_products<<<100, 256>>>(in, in + M, out);
    cross_entropy<<<1500, 128>>>(in, out, 50), standardise<<<128, 256>>>(reals<T>(M), 768);
    times_transposed<<<dim3(4, 4), dim3(16, 16)>>>(in, in + M, out, 60, 400), scan_chunks<<<50, 512>>>(in, out, 8192);
    lennard_jones<<<64, 256>>>(in, in + M, out, 200), vortices<<<100, 128>>>(in, in + M, out, 384);
    cross_entropy<<<500, 256>>>(in, out, 200), cross_entropy<<<24, 128>>>(in, out, 3000);
    standardise<<<600, 256>>>(reals<T>(M), 1500), standardise<<<20, 256>>>(reals<T>(M), 10000);
    wave<<<dim3(32, 125), dim3(32, 8)>>>(in, out, 1000), wave<<<dim3(20, 20), dim3(16, 16)>>>(in, out, 320);
    lennard_jones<<<12, 64>>>(in, in + M, out, 768), lennard_jones<<<300, 128>>>(in, in + M, out, 100);
    vortices<<<10, 128>>>(in, in + M, out, 1280), vortices<<<400, 128>>>(in, in + M, out, 128);
    scan_chunks<<<1, 1024>>>(in, out, 32768), scan_chunks<<<400, 256>>>(in, out, 2048);
}

static void floats(float *in, float *out) {
    float4 *in4 = (float4 *)in, *out4 = (float4 *)out;
    product_strips<<<dim3(5, 5), 512>>>(in, in + M, out, 320, 320), product_strips<<<dim3(14, 14), 512>>>(in, in + M, out, 896, 64);
    dense_layer<<<375, 256>>>(in4, in4 + M / 2, out, 192), dense_layer<<<25, 128>>>(in4, in4 + M / 2, out, 1024);
    softmax_cached<<<1500, 256, 4000>>>(in, out, 1000), softmax_cached<<<40, 512, 40000>>>(in, out, 10000), softmax_cached<<<3000, 64, 800>>>(in, out, 197);
    softmax_backward<<<400, 256>>>(in, in + M, out, 320), softmax_backward<<<30, 128>>>(in, in + M, out, 1500);
    softmax_channels<<<256, 256>>>(in, out, 21), softmax_channels<<<12, 128>>>(in, out, 80);
    add_and_normalise<<<2000, 192>>>(in4, in4 + M / 2, out4), add_and_normalise<<<64, 1024>>>(in4, in4 + M / 2, out4);
    cosine_rows<<<600, 256>>>(in, in + 2 * M, out, 384), cosine_rows<<<40, 64>>>(in, in + M, out, 4000);
    filter<<<2000, 256, 2048>>>(in, in + M, out, 31), filter<<<30, 128, 2048>>>(in, in + M, out, 255);
    bilateral<<<dim3(30, 30), dim3(16, 16)>>>(in, out, 480), bilateral<<<dim3(4, 16), dim3(32, 8)>>>(in, out, 128);
    density<<<250, 256>>>(in4, out, 2000), density<<<20, 128>>>(in4, out, 6000);
    median_of_nine<<<4000, 256>>>(in, out), median_of_nine<<<90, 128>>>(in, out);
    best_four<<<200, 256>>>(in, out4, 40), best_four<<<10, 128>>>(in, out4, 300);
    recurrence<<<6, 128>>>(in, in + M, out, 400, 768), recurrence<<<160, 256>>>(in, in + 2 * M, out, 32, 40960);
    adam<<<3000, 256>>>(out, in, out + M, out + 2 * M, 768000), adam<<<48, 256>>>(out, in, out + M, out + 2 * M, 200000);
}

static void doubles(double *in, double *out) {
    red_black<<<dim3(16, 128), dim3(32, 8)>>>(out, 1024), red_black<<<dim3(8, 16), dim3(16, 16)>>>(out, 256);
    kepler<<<10, 128>>>(in, out, 40), kepler<<<600, 256>>>(in, out, 6);
    oscillator<<<4, 64>>>(in, out, 800), oscillator<<<400, 256>>>(in, out, 120), oscillator<<<120, 384>>>(in, out, 250);
    entropy<<<24, 256>>>(in, out, 300000), entropy<<<800, 256>>>(in, out, 1500000);
    arc_length<<<20, 128>>>(out, 150), arc_length<<<700, 256>>>(out, 20);
    legendre<<<16, 64>>>(in, out, 200), legendre<<<500, 256>>>(in, out, 30);
    random_walk<<<30, 128>>>(out, 252), random_walk<<<400, 256>>>(out, 24);
}

static void integers(int *in, int *out) {
    shortest_paths<<<dim3(12, 12), dim3(16, 16)>>>(in, out, 192), shortest_paths<<<dim3(3, 24), dim3(32, 4)>>>(in, out, 96);
    life<<<dim3(32, 128), dim3(32, 8)>>>((unsigned char *)in, (unsigned char *)out, 1024), life<<<dim3(10, 10), dim3(16, 16)>>>((unsigned char *)in, (unsigned char *)out, 160);
    bitonic_step<<<4096, 256>>>(below(M, M), 4096, 512), bitonic_step<<<128, 512>>>(below(M, M), 64, 2);
    merge_in_block<<<600, 256>>>(in, out), merge_in_block<<<12, 512>>>(in, out);
    radix_in_block<<<500, 256>>>(in, out, 8), radix_in_block<<<6, 1024>>>(in, out, 20);
    compact<<<250, 256>>>(in, out, 512), compact<<<10, 128>>>(in, out, 3200);
}

int main() {
    float *in = reals<float>(4 * M), *out = zeros<float>(3 * M);
    double *wide = reals<double>(2 * M), *wide_out = zeros<double>(2 * M);
    both(in, out), both(wide, wide_out), floats(in, out), doubles(wide, wide_out), integers(below(M, M), zeros<int>(M));
    return finish();
}
