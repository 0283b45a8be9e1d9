// Applied kernels that compute: matrix products, stencils, particles and loops in double precision.
#include "data.h"

__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }

template <class T> __global__ void product(const T *a, const T *b, T *c, int n, int depth) {
    T sum = 0;
    for (int k = 0; k < depth; k++) sum += a[row() * depth + k] * b[k * n + column()];
    c[row() * n + column()] = sum;
}
template <class T, int SIDE> __global__ void product_tiled(const T *a, const T *b, T *c, int n, int depth) {
    __shared__ T left[SIDE][SIDE], right[SIDE][SIDE];
    int x = threadIdx.x, y = threadIdx.y;
    T sum = 0;
    for (int from = 0; from < depth; from += SIDE) {
        left[y][x] = row() < n && from + x < depth ? a[row() * depth + from + x] : 0;
        right[y][x] = column() < n && from + y < depth ? b[(from + y) * n + column()] : 0;
        __syncthreads();
        for (int k = 0; k < SIDE; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row() * n + column()] = sum;
}
template <class T, int EACH> __global__ void product_registers(const T *a, const T *b, T *c, int n, int depth) {
    const int SIDE = 16 * EACH;
    __shared__ T left[8][SIDE], right[8][SIDE];
    int x = threadIdx.x % 16, y = threadIdx.x / 16, top = blockIdx.y * SIDE, first = blockIdx.x * SIDE;
    T sums[EACH][EACH] = {};
    for (int from = 0; from < depth; from += 8) {
        for (int i = threadIdx.x; i < 8 * SIDE; i += 256) {
            left[i % 8][i / 8] = a[(top + i / 8) * depth + from + i % 8];
            right[i / SIDE][i % SIDE] = b[(from + i / SIDE) * n + first + i % SIDE];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 8; k++)
            for (int i = 0; i < EACH; i++)
                for (int j = 0; j < EACH; j++) sums[i][j] += left[k][y * EACH + i] * right[k][x * EACH + j];
        __syncthreads();
    }
    for (int i = 0; i < EACH; i++)
        for (int j = 0; j < EACH; j++) c[(top + y * EACH + i) * n + first + x * EACH + j] = sums[i][j];
}
template <class T> __global__ void heat(const T *in, T *out, int n) {
    int x = column(), y = row(), i = y * n + x;
    if (x && y && x < n - 1 && y < n - 1) out[i] = in[i] + (T)0.2 * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4 * in[i]);
}
template <class T> __global__ void march(const T *in, T *out, int n, int depth) {
    int i = (row() + 1) * (n + 2) + column() + 1, plane = (n + 2) * (n + 2);
    T below = in[i], here = in[i + plane];
    for (int z = 0; z < depth; z++) {
        i += plane;
        T above = in[i + plane];
        out[i] = (below + above + in[i - 1] + in[i + 1] + in[i - n - 2] + in[i + n + 2]) * (T)0.1 + here;
        below = here, here = above;
    }
}
__global__ void blur(const float *in, const float *weights, float *out, int n, int reach) {
    float sum = 0;
    for (int dy = -reach; dy <= reach; dy++)
        for (int dx = -reach; dx <= reach; dx++) {
            int x = column() + dx, y = row() + dy;
            if (x >= 0 && y >= 0 && x < n && y < n) sum += in[y * n + x] * weights[(dy + reach) * (2 * reach + 1) + dx + reach];
        }
    out[row() * n + column()] = sum;
}
__global__ void blur_tiled(const float *in, float *out, int n) {
    __shared__ float tile[20][20];
    for (int i = threadIdx.y * 16 + threadIdx.x; i < 400; i += 256) {
        int x = min(max((int)blockIdx.x * 16 + i % 20 - 2, 0), n - 1), y = min(max((int)blockIdx.y * 16 + i / 20 - 2, 0), n - 1);
        tile[i / 20][i % 20] = in[y * n + x];
    }
    __syncthreads();
    float sum = 0;
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++) sum += tile[threadIdx.y + dy][threadIdx.x + dx];
    out[row() * n + column()] = sum / 25;
}
template <class T> __global__ void diffuse_in_shared(const T *in, T *out, int steps) {
    __shared__ T cells[2][1026];
    int t = threadIdx.x + 1;
    cells[0][t] = in[gid()];
    if (t == 1) cells[0][0] = cells[1][0] = cells[0][blockDim.x + 1] = cells[1][blockDim.x + 1] = 0;
    for (int s = 0; s < steps; s++) {
        __syncthreads();
        cells[~s & 1][t] = (cells[s & 1][t - 1] + cells[s & 1][t + 1]) * (T)0.25 + cells[s & 1][t] * (T)0.5;
    }
    out[gid()] = cells[steps & 1][t];
}
template <class T> __global__ void gravity(const T *x, const T *y, const T *z, T *out, int n) {
    T ax = 0, ay = 0, az = 0, px = x[gid()], py = y[gid()], pz = z[gid()];
    for (int j = 0; j < n; j++) {
        T dx = x[j] - px, dy = y[j] - py, dz = z[j] - pz, r = 1 / sqrt(dx * dx + dy * dy + dz * dz + (T)0.01);
        ax += dx * r * r * r, ay += dy * r * r * r, az += dz * r * r * r;
    }
    out[gid()] = ax, out[gid() + threads()] = ay, out[gid() + 2 * threads()] = az;
}
__global__ void gravity_tiled(const float4 *bodies, float4 *out, int n) {
    __shared__ float4 tile[256];
    float4 own = bodies[gid()], pull = {};
    for (int from = 0; from < n; from += blockDim.x) {
        tile[threadIdx.x] = bodies[from + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < blockDim.x; j++) {
            float dx = tile[j].x - own.x, dy = tile[j].y - own.y, dz = tile[j].z - own.z;
            float r = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f), s = tile[j].w * r * r * r;
            pull.x += dx * s, pull.y += dy * s, pull.z += dz * s;
        }
        __syncthreads();
    }
    out[gid()] = pull;
}
__global__ void nearest_centre(const float *points, const float *centres, int *out, int count, int size) {
    float best = 1e30f;
    for (int c = 0; c < count; c++) {
        float sum = 0;
        for (int d = 0; d < size; d++) {
            float step = points[d * threads() + gid()] - centres[c * size + d];
            sum += step * step;
        }
        if (sum < best) best = sum, out[gid()] = c;
    }
}
template <class T> __global__ void mandelbrot(int *out, int n, int most) {
    T cx = (T)3 * column() / n - 2, cy = (T)3 * row() / n - (T)1.5, x = 0, y = 0;
    int i = 0;
    for (; i < most && x * x + y * y < 4; i++) { T next = x * x - y * y + cx; y = 2 * x * y + cy, x = next; }
    out[row() * n + column()] = i;
}
template <class T> __global__ void quarter_circle(T *out, int n) {
    T sum = 0, width = (T)1 / n;
    for (int i = gid(); i < n; i += threads()) { T x = (i + (T)0.5) * width; sum += 4 / (1 + x * x); }
    out[gid()] = sum * width;
}
template <class T> __global__ void damped_wave(T *out, int each) {
    T sum = 0;
    for (int i = 0; i < each; i++) { T x = (gid() * each + i) * (T)1e-5; sum += exp(-x) * sin(x); }
    out[gid()] = sum;
}
template <class T> __global__ void lorenz(const T *in, T *out, int steps) {
    T x = in[gid()], y = 1, z = 1;
    for (int i = 0; i < steps; i++) {
        T dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - (T)2.667 * z;
        x += dx * (T)0.001, y += dy * (T)0.001, z += dz * (T)0.001;
    }
    out[gid()] = x + y + z;
}
__global__ void newton_root(const double *in, double *out, int steps) {
    double a = in[gid()] + 1, x = a;
    for (int i = 0; i < steps; i++) x = 0.5 * (x + a / x);
    out[gid()] = x;
}
__global__ void horner(const double *in, const double *terms, double *out, int count) {
    double x = in[gid()], sum = 0;
    for (int i = 0; i < count; i++) sum = sum * x + terms[i];
    out[gid()] = sum;
}
__global__ void compensated_sum(const double *in, double *out, int n) {
    double sum = 0, lost = 0;
    for (int i = gid(); i < n; i += threads()) { double x = in[i] - lost, next = sum + x; lost = next - sum - x, sum = next; }
    out[gid()] = sum;
}
template <class T> __global__ void option_price(const T *in, T *out) {
    T spot = 50 + 50 * in[gid()], years = in[gid() + threads()] + (T)0.2, spread = (T)0.3 * sqrt(years);
    T d = (log(spot / 70) + (T)0.065 * years) / spread;
    out[gid()] = spot * erfc(-d * (T)0.7071) / 2 - 35 * exp((T)-0.02 * years) * erfc((spread - d) * (T)0.7071);
}
__global__ void darts(int *out, int throws) {
    unsigned long long state = gid() * 0x9e3779b97f4a7c15ULL;
    int hits = 0;
    for (int i = 0; i < throws; i++) {
        state = state * 6364136223846793005ULL + 1;
        double x = (state >> 40) / 16777216.0, y = (state >> 16 & 0xffffff) / 16777216.0;
        hits += x * x + y * y < 1;
    }
    out[gid()] = hits;
}
__global__ void mixed_precision(const float *in, float *out, int steps) {
    float x = in[gid()];
    for (int i = 0; i < steps; i++) x = 3.7 * x * (1.0 - x);
    out[gid()] = x;
}
__global__ void tridiagonal(const double *in, double *scratch, double *out, int n) {
    double c = 0, d = 0;
    for (int i = 0; i < n; i++) {
        int at = i * threads() + gid();
        double pivot = 1 / (4 - c);
        scratch[at] = c = pivot, out[at] = d = (in[at] - d) * pivot;
    }
    for (int i = n - 2; i >= 0; i--) out[i * threads() + gid()] = d = out[i * threads() + gid()] - scratch[i * threads() + gid()] * d;
}
__global__ void fourier(const float *in, float2 *out, int n) {
    float2 sum = {};
    for (int j = 0; j < n; j++) {
        float sine, cosine;
        sincosf(6.2831853f * (gid() * j % n) / n, &sine, &cosine);
        sum.x += in[j] * cosine, sum.y -= in[j] * sine;
    }
    out[gid()] = sum;
}

template <class T> static void both(T *in, T *out) {
    product<<<dim3(16, 16), dim3(16, 16)>>>(in, in + M, out, 256, 256), product<<<dim3(2, 8), dim3(32, 8)>>>(in, in + M, out, 64, 512);
    product<<<dim3(16, 16), dim3(32, 32)>>>(in, in + M, out, 512, 48);
    product_tiled<T, 16><<<dim3(20, 20), dim3(16, 16)>>>(in, in + M, out, 320, 160), product_tiled<T, 16><<<dim3(6, 6), dim3(16, 16)>>>(in, in + M, out, 96, 400);
    product_tiled<T, 32><<<dim3(8, 8), dim3(32, 32)>>>(in, in + M, out, 256, 256);
    product_registers<T, 4><<<dim3(4, 4), 256>>>(in, in + M, out, 256, 256), product_registers<T, 4><<<dim3(16, 16), 256>>>(in, in + M, out, 1024, 64);
    product_registers<T, 8><<<dim3(4, 4), 256>>>(in, in + M, out, 512, 128);
    heat<<<dim3(64, 64), dim3(16, 16)>>>(in, out, 1024), heat<<<dim3(8, 32), dim3(32, 8)>>>(in, out, 256);
    march<<<dim3(4, 16), dim3(32, 8)>>>(in, out, 128, 48), march<<<dim3(16, 64), dim3(32, 8)>>>(in, out, 512, 4);
    diffuse_in_shared<<<1, 256>>>(in, out, 300), diffuse_in_shared<<<264, 512>>>(in, out, 40);
    gravity<<<8, 128>>>(in, in + M, in + M / 2, out, 512), gravity<<<256, 256>>>(in, in + M, in + M / 2, out, 48);
    mandelbrot<T><<<dim3(32, 32), dim3(16, 16)>>>((int *)out, 512, 100), mandelbrot<T><<<dim3(4, 16), dim3(32, 8)>>>((int *)out, 128, 500);
    quarter_circle<<<16, 128>>>(out, M / 2), quarter_circle<<<528, 256>>>(out, 6 * M);
    damped_wave<<<16, 64>>>(out, 100), damped_wave<<<512, 256>>>(out, 12);
    lorenz<<<8, 128>>>(in, out, 1000), lorenz<<<512, 256>>>(in, out, 100), lorenz<<<100, 256>>>(in, out, 400);
    option_price<<<2048, 256>>>(in, out), option_price<<<20, 128>>>(in, out);
}

int main() {
    float *in = reals<float>(2 * M), *out = zeros<float>(2 * M);
    double *wide = reals<double>(2 * M), *wide_out = zeros<double>(2 * M);
    both(in, out), both(wide, wide_out);
    blur<<<dim3(32, 32), dim3(16, 16)>>>(in, in + M, out, 512, 2), blur<<<dim3(4, 16), dim3(32, 8)>>>(in, in + M, out, 128, 5);
    blur_tiled<<<dim3(64, 64), dim3(16, 16)>>>(in, out, 1024), blur_tiled<<<dim3(12, 12), dim3(16, 16)>>>(in, out, 192);
    gravity_tiled<<<8, 256>>>((float4 *)in, (float4 *)out, 2048), gravity_tiled<<<512, 128>>>((float4 *)in, (float4 *)out, 128);
    nearest_centre<<<256, 256>>>(in, in + M, (int *)out, 10, 8), nearest_centre<<<16, 128>>>(in, in + M, (int *)out, 16, 30);
    newton_root<<<8, 128>>>(wide, wide_out, 100), newton_root<<<1024, 256>>>(wide, wide_out, 20);
    horner<<<1024, 256>>>(wide, wide + M, wide_out, 48), horner<<<16, 128>>>(wide, wide + M, wide_out, 600);
    compensated_sum<<<16, 256>>>(wide, wide_out, M / 2), compensated_sum<<<264, 256>>>(wide, wide_out, 2 * M);
    darts<<<32, 128>>>((int *)out, 400), darts<<<512, 256>>>((int *)out, 40);
    mixed_precision<<<4, 256>>>(in, out, 300), mixed_precision<<<512, 256>>>(in, out, 60);
    tridiagonal<<<16, 128>>>(wide, wide_out + M, wide_out, 64), tridiagonal<<<256, 128>>>(wide, wide_out + M, wide_out, 24);
    fourier<<<4, 128>>>(in, (float2 *)out, 256), fourier<<<256, 256>>>(in, (float2 *)out, 24);
    return finish();
}
