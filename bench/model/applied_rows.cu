// Applied kernels that work on rows and sequences: softmax, norms, products with a vector, scans and sorts.
#include "data.h"

const unsigned ALL = 0xffffffff;

template <class T> __device__ T warp_sum(T x) {
    for (int d = 16; d; d /= 2) x += __shfl_xor_sync(ALL, x, d);
    return x;
}
__device__ float warp_max(float x) {
    for (int d = 16; d; d /= 2) x = fmaxf(x, __shfl_xor_sync(ALL, x, d));
    return x;
}
__device__ float block_sum(float x) {
    __shared__ float part[32];
    x = warp_sum(x);
    __syncthreads();
    if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = x;
    __syncthreads();
    return warp_sum(threadIdx.x % 32 < blockDim.x / 32 ? part[threadIdx.x % 32] : 0.0f);
}

__global__ void softmax_thread(const float *in, float *out, int n) {
    in += gid() * n, out += gid() * n;
    float most = -1e30f, sum = 0;
    for (int i = 0; i < n; i++) most = fmaxf(most, in[i]);
    for (int i = 0; i < n; i++) sum += expf(in[i] - most);
    for (int i = 0; i < n; i++) out[i] = expf(in[i] - most) / sum;
}
__global__ void softmax_warp(const float *in, float *out, int n) {
    int row = gid() / 32, lane = threadIdx.x % 32;
    float most = -1e30f, sum = 0;
    for (int i = lane; i < n; i += 32) most = fmaxf(most, in[row * n + i]);
    most = warp_max(most);
    for (int i = lane; i < n; i += 32) sum += expf(in[row * n + i] - most);
    sum = warp_sum(sum);
    for (int i = lane; i < n; i += 32) out[row * n + i] = expf(in[row * n + i] - most) / sum;
}
__global__ void softmax_tree(const float *in, float *out, int n) {
    __shared__ float part[1024];
    int t = threadIdx.x;
    in += blockIdx.x * n, out += blockIdx.x * n;
    float most = -1e30f, sum = 0;
    for (int i = t; i < n; i += blockDim.x) most = fmaxf(most, in[i]);
    part[t] = most;
    __syncthreads();
    for (int d = blockDim.x / 2; d; d /= 2) {
        if (t < d) part[t] = fmaxf(part[t], part[t + d]);
        __syncthreads();
    }
    most = part[0];
    __syncthreads();
    for (int i = t; i < n; i += blockDim.x) sum += out[i] = expf(in[i] - most);
    part[t] = sum;
    __syncthreads();
    for (int d = blockDim.x / 2; d; d /= 2) {
        if (t < d) part[t] += part[t + d];
        __syncthreads();
    }
    for (int i = t; i < n; i += blockDim.x) out[i] /= part[0];
}
__global__ void softmax_online(const float *__restrict__ in, float *__restrict__ out, int n) {
    int row = gid() / 32, lane = threadIdx.x % 32;
    float most = -1e30f, sum = 0;
    for (int i = lane; i < n; i += 32) {
        float x = in[row * n + i], next = fmaxf(most, x);
        sum = sum * __expf(most - next) + __expf(x - next), most = next;
    }
    float all = warp_max(most), scale = 1 / warp_sum(sum * __expf(most - all));
    for (int i = lane; i < n; i += 32) out[row * n + i] = __expf(in[row * n + i] - all) * scale;
}
template <int EACH> __global__ void softmax_registers(const float *in, float *out) {
    int first = gid() / 32 * 32 * EACH + threadIdx.x % 32;
    float x[EACH], most = -1e30f, sum = 0;
    for (int i = 0; i < EACH; i++) most = fmaxf(most, x[i] = in[first + 32 * i]);
    most = warp_max(most);
    for (int i = 0; i < EACH; i++) sum += x[i] = expf(x[i] - most);
    sum = warp_sum(sum);
    for (int i = 0; i < EACH; i++) out[first + 32 * i] = x[i] / sum;
}
__global__ void layer_norm_warp(const float *in, const float *gain, const float *bias, float *out, int n) {
    int row = gid() / 32, lane = threadIdx.x % 32;
    in += row * n, out += row * n;
    float sum = 0, squares = 0;
    for (int i = lane; i < n; i += 32) sum += in[i];
    float mean = warp_sum(sum) / n;
    for (int i = lane; i < n; i += 32) squares += (in[i] - mean) * (in[i] - mean);
    float scale = rsqrtf(warp_sum(squares) / n + 1e-5f);
    for (int i = lane; i < n; i += 32) out[i] = (in[i] - mean) * scale * gain[i] + bias[i];
}
__global__ void rms_norm_block(const float *in, const float *gain, float *out, int n) {
    float squares = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) squares += in[blockIdx.x * n + i] * in[blockIdx.x * n + i];
    float scale = 1 / sqrtf(block_sum(squares) / n + 1e-5f);
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[blockIdx.x * n + i] = in[blockIdx.x * n + i] * scale * gain[i];
}
__global__ void column_moments(const float *in, float *out, int rows) {
    float mean = 0, squares = 0;
    for (int r = 0; r < rows; r++) {
        float x = in[r * threads() + gid()], step = x - mean;
        mean += step / (r + 1), squares += step * (x - mean);
    }
    out[gid()] = squares;
}
__global__ void gelu(const float *in, float *out, int n) {
    for (int i = gid(); i < n; i += threads()) {
        float x = in[i];
        out[i] = 0.5f * x * (1 + tanhf(0.79788f * (x + 0.044715f * x * x * x)));
    }
}
__global__ void attend(const float *q, const float *k, const float *v, float *out, int keys) {
    int lane = threadIdx.x % 32;
    float query = q[gid()], sum = 0, mixed = 0;
    for (int j = 0; j < keys; j++) {
        float weight = expf(warp_sum(query * k[j * 32 + lane]) * 0.17f);
        sum += weight, mixed += weight * v[j * 32 + lane];
    }
    out[gid()] = mixed / sum;
}
template <class T> __global__ void gemv_warp(const T *a, const T *x, T *y, int n) {
    int row = gid() / 32;
    T sum = 0;
    for (int i = threadIdx.x % 32; i < n; i += 32) sum += a[row * n + i] * x[i];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) y[row] = sum;
}
template <class T> __global__ void gemv_columns(const T *a, const T *x, T *y, int n) {
    T sum = 0;
    for (int i = 0; i < n; i++) sum += a[i * threads() + gid()] * x[i];
    y[gid()] = sum;
}
template <class T> __global__ void dot(const T *a, const T *b, T *out, int n) {
    T sum = 0;
    for (int i = gid(); i < n; i += threads()) sum += a[i] * b[i];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) out[gid() / 32] = sum;
}
__global__ void sparse_rows(const int *columns, const double *values, const double *x, double *y, int each) {
    double sum = 0;
    for (int i = gid() * each; i < (gid() + 1) * each; i++) sum += values[i] * x[columns[i]];
    y[gid()] = sum;
}
__global__ void scan_doubling(const float *in, float *out) {
    __shared__ float cells[1024];
    int t = threadIdx.x;
    cells[t] = in[gid()];
    for (int d = 1; d < blockDim.x; d *= 2) {
        __syncthreads();
        float left = t >= d ? cells[t - d] : 0;
        __syncthreads();
        cells[t] += left;
    }
    out[gid()] = cells[t];
}
__global__ void scan_tree(const int *in, int *out) {
    __shared__ int cells[2048];
    int t = threadIdx.x, n = 2 * blockDim.x, step = 1;
    cells[2 * t] = in[2 * gid()], cells[2 * t + 1] = in[2 * gid() + 1];
    for (int d = n / 2; d; d /= 2, step *= 2) {
        __syncthreads();
        if (t < d) cells[step * (2 * t + 2) - 1] += cells[step * (2 * t + 1) - 1];
    }
    if (!t) cells[n - 1] = 0;
    for (int d = 1; d < n; d *= 2) {
        step /= 2;
        __syncthreads();
        if (t < d) {
            int a = step * (2 * t + 1) - 1, b = a + step, left = cells[a];
            cells[a] = cells[b], cells[b] += left;
        }
    }
    __syncthreads();
    out[2 * gid()] = cells[2 * t], out[2 * gid() + 1] = cells[2 * t + 1];
}
template <class T> __global__ void scan_rows(const T *in, T *out, int n) {
    int row = gid() / 32, lane = threadIdx.x % 32;
    T carry = 0;
    for (int i = lane; i < n; i += 32) {
        T x = in[row * n + i];
        for (int d = 1; d < 32; d *= 2) {
            T left = __shfl_up_sync(ALL, x, d);
            if (lane >= d) x += left;
        }
        out[row * n + i] = x + carry;
        carry += __shfl_sync(ALL, x, 31);
    }
}
__global__ void scan_columns(const float *in, float *out, int rows) {
    float sum = 0;
    for (int r = 0; r < rows; r++) out[r * threads() + gid()] = sum += in[r * threads() + gid()];
}
__global__ void bitonic_block(const int *in, int *out) {
    __shared__ int keys[1024];
    int t = threadIdx.x;
    keys[t] = in[gid()];
    __syncthreads();
    for (int k = 2; k <= blockDim.x; k *= 2)
        for (int j = k / 2; j; j /= 2) {
            int other = t ^ j;
            if (other > t) {
                int a = keys[t], b = keys[other];
                if ((a > b) == !(t & k)) keys[t] = b, keys[other] = a;
            }
            __syncthreads();
        }
    out[gid()] = keys[t];
}
__global__ void bitonic_warp(const int *in, int *out) {
    int key = in[gid()], lane = threadIdx.x % 32;
    for (int k = 2; k <= 32; k *= 2)
        for (int j = k / 2; j; j /= 2) {
            int other = __shfl_xor_sync(ALL, key, j);
            key = !(lane & k) == !(lane & j) ? min(key, other) : max(key, other);
        }
    out[gid()] = key;
}
__global__ void odd_even(const int *in, int *out) {
    __shared__ int keys[1024];
    int t = threadIdx.x, n = 2 * blockDim.x;
    keys[t] = in[blockIdx.x * n + t], keys[t + n / 2] = in[blockIdx.x * n + t + n / 2];
    for (int phase = 0; phase < n; phase++) {
        __syncthreads();
        int i = 2 * t + phase % 2;
        if (i + 1 < n && keys[i] > keys[i + 1]) { int a = keys[i]; keys[i] = keys[i + 1], keys[i + 1] = a; }
    }
    __syncthreads();
    out[blockIdx.x * n + t] = keys[t], out[blockIdx.x * n + t + n / 2] = keys[t + n / 2];
}
__global__ void rank_sort(const int *in, int *out, int n) {
    int key = in[gid()], rank = 0;
    for (int j = 0; j < n; j++) rank += in[j] < key || (in[j] == key && j < gid());
    out[rank] = key;
}
__global__ void merge_by_search(const int *in, int *out, int run) {
    int own = gid() / run, key = in[gid()], low = 0, high = run;
    const int *other = in + (own ^ 1) * run;
    while (low < high) {
        int middle = (low + high) / 2;
        if (other[middle] < key + own % 2) low = middle + 1; else high = middle;
    }
    out[own / 2 * 2 * run + gid() % run + low] = key;
}
__global__ void insertion_sort(const int *in, int *out, int n) {
    int keys[32];
    for (int i = 0; i < n; i++) {
        int key = in[i * threads() + gid()], j = i;
        for (; j && keys[j - 1] > key; j--) keys[j] = keys[j - 1];
        keys[j] = key;
    }
    for (int i = 0; i < n; i++) out[i * threads() + gid()] = keys[i];
}

static void rows(float *in, float *out) {
    softmax_thread<<<8, 128>>>(in, out, 100), softmax_thread<<<256, 256>>>(in, out, 10);
    softmax_warp<<<1024, 256>>>(in, out, 128), softmax_warp<<<128, 128>>>(in, out, 1000), softmax_warp<<<16, 128>>>(in, out, 512);
    softmax_warp<<<4096, 128>>>(in, out, 40), softmax_warp<<<512, 256>>>(in, out, 512), softmax_warp<<<256, 128>>>(in, out, 256);
    softmax_tree<<<512, 256>>>(in, out, 1024), softmax_tree<<<32, 1024>>>(in, out, 16000), softmax_tree<<<4096, 128>>>(in, out, 128);
    softmax_tree<<<64, 128>>>(in, out, 2000);
    softmax_online<<<512, 256>>>(in, out, 384), softmax_online<<<64, 128>>>(in, out, 2048), softmax_online<<<256, 128>>>(in, out, 200);
    softmax_registers<4><<<2048, 256>>>(in, out), softmax_registers<32><<<256, 128>>>(in, out), softmax_registers<16><<<32, 64>>>(in, out);
    layer_norm_warp<<<512, 128>>>(in, in, in + M, out, 768), layer_norm_warp<<<2048, 256>>>(in, in, in + M, out, 64);
    layer_norm_warp<<<32, 128>>>(in, in, in + M, out, 1024);
    rms_norm_block<<<1024, 256>>>(in, in + M, out, 2048), rms_norm_block<<<16, 512>>>(in, in + M, out, 8192), rms_norm_block<<<4096, 128>>>(in, in + M, out, 256);
    column_moments<<<8, 128>>>(in, out, 256), column_moments<<<256, 256>>>(in, out, 32);
    gelu<<<4096, 256>>>(in, out, M), gelu<<<32, 256>>>(in, out, M / 4), gelu<<<528, 256>>>(in, out, 2 * M);
    attend<<<64, 128>>>(in, in + M, in + 2 * M, out, 128), attend<<<512, 256>>>(in, in + M, in + 2 * M, out, 32);
    gemv_warp<<<256, 256>>>(in, in + M, out, 1024), gemv_warp<<<32, 128>>>(in, in + M, out, 4096);
    gemv_columns<<<8, 128>>>(in, in + M, out, 512), gemv_columns<<<128, 128>>>(in, in + M, out, 128);
    dot<<<16, 256>>>(in, in + M, out, M / 2), dot<<<1, 1024>>>(in, in + M, out, M / 8), dot<<<264, 256>>>(in, in + 2 * M, out, 2 * M);
    scan_doubling<<<1024, 256>>>(in, out), scan_doubling<<<512, 1024>>>(in, out), scan_doubling<<<4, 1024>>>(in, out);
    scan_rows<<<256, 256>>>(in, out, 512), scan_rows<<<16, 128>>>(in, out, 2048);
    scan_columns<<<8, 128>>>(in, out, 256), scan_columns<<<256, 256>>>(in, out, 24);
}

static void doubles(double *in, double *out) {
    gemv_warp<<<256, 128>>>(in, in + M, out, 1024), gemv_warp<<<1024, 256>>>(in, in + M, out, 96);
    gemv_columns<<<32, 64>>>(in, in + M, out, 300), dot<<<64, 128>>>(in, in + M, out, M / 2), dot<<<1024, 256>>>(in, in + M, out, M);
    int *columns = below(M, 50000);
    sparse_rows<<<256, 256>>>(columns, in, in + M, out, 9), sparse_rows<<<32, 128>>>(columns, in, in + M, out, 40);
    scan_rows<<<128, 128>>>(in, out, 1024);
}

static void keys(int *in, int *out) {
    scan_tree<<<1024, 256>>>(in, out), scan_tree<<<128, 1024>>>(in, out), scan_tree<<<1, 512>>>(in, out);
    bitonic_block<<<512, 256>>>(in, out), bitonic_block<<<64, 1024>>>(in, out), bitonic_block<<<8, 128>>>(in, out);
    bitonic_warp<<<4096, 256>>>(in, out), bitonic_warp<<<64, 128>>>(in, out);
    odd_even<<<16, 256>>>(in, out), odd_even<<<1024, 64>>>(in, out);
    rank_sort<<<16, 128>>>(in, out, 2048), rank_sort<<<2, 512>>>(in, out, 1024);
    int *runs = array<int>(M, [](unsigned i) { return i % 4096 * 16 + scramble(i) % 16; });
    merge_by_search<<<2048, 256>>>(runs, out, 4096), merge_by_search<<<64, 128>>>(runs, out, 4096);
    insertion_sort<<<256, 128>>>(in, out, 16), insertion_sort<<<16, 64>>>(in, out, 32);
}

int main() {
    rows(reals<float>(4 * M), zeros<float>(4 * M));
    doubles(reals<double>(2 * M), zeros<double>(M));
    keys(below(M, 1 << 20), zeros<int>(M));
    return finish();
}
