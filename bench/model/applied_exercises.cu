// Applied kernels as learners write them in exercises. They were written with no look at their estimates, and the time
// model is not fitted to them. If it ever is, count them among the fitted ones and write new ones.
#include "data.h"

const unsigned ALL = 0xffffffff;

__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ int lane() { return threadIdx.x % 32; }
template <class T> __device__ T sum_of_warp(T x) {
    for (int offset = 16; offset > 0; offset /= 2) x += __shfl_xor_sync(ALL, x, offset);
    return x;
}
__device__ float max_of_warp(float x) {
    for (int offset = 16; offset > 0; offset /= 2) x = fmaxf(x, __shfl_xor_sync(ALL, x, offset));
    return x;
}
template <class T> __device__ T sum_of_block(T x) {
    __shared__ T partial[512];
    partial[threadIdx.x] = x;
    __syncthreads();
    for (int half = blockDim.x / 2; half >= 32; half /= 2) {
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
        __syncthreads();
    }
    x = sum_of_warp(partial[lane()]);
    __syncthreads();
    return x;
}

// Matrix products
template <class T> __global__ void batched_product(const T *a, const T *b, T *c, int n) {
    if (row() >= n || column() >= n) return;
    int first = blockIdx.z * n * n;
    T sum = 0;
    for (int k = 0; k < n; k++) sum += a[first + row() * n + k] * b[first + k * n + column()];
    c[first + row() * n + column()] = sum;
}
template <class T> __global__ void covariance_tiled(const T *samples, T *out, int features, int count) {
    __shared__ T left[16][17], right[16][17];
    int x = threadIdx.x, y = threadIdx.y;
    T sum = 0;
    for (int from = 0; from < count; from += 16) {
        left[x][y] = samples[(from + y) * features + blockIdx.y * 16 + x];
        right[y][x] = samples[(from + y) * features + column()];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    out[row() * features + column()] = sum / (count - 1);
}
__global__ void product_four_rows(const float *a, const float *b, float *c, int n, int depth) {
    float sums[4] = {};
    for (int k = 0; k < depth; k++) {
        float right = b[k * n + column()];
        for (int i = 0; i < 4; i++) sums[i] += a[(4 * row() + i) * depth + k] * right;
    }
    for (int i = 0; i < 4; i++) c[(4 * row() + i) * n + column()] = sums[i];
}
__global__ void product_split_depth(const float *a, const float *b, float *c, int n, int depth) {
    int each = depth / gridDim.z;
    float sum = 0;
    for (int k = blockIdx.z * each; k < (blockIdx.z + 1) * each; k++) sum += a[row() * depth + k] * b[k * n + column()];
    atomicAdd(&c[row() * n + column()], sum);
}
template <class T> __global__ void banded_times_vector(const T *bands, const T *x, T *y, int count) {
    T sum = 0;
    for (int band = 0; band < count; band++) {
        int j = gid() + band - count / 2;
        if (j >= 0 && j < threads()) sum += bands[band * threads() + gid()] * x[j];
    }
    y[gid()] = sum;
}
__global__ void gated_layer(const float *up, const float *gate, const float *x, float *y, int n) {
    int own = gid() / 32;
    float a = 0, b = 0;
    for (int i = lane(); i < n; i += 32) a += up[own * n + i] * x[i], b += gate[own * n + i] * x[i];
    a = sum_of_warp(a), b = sum_of_warp(b);
    if (lane() == 0) y[own] = a * b / (1 + expf(-b));
}
template <class T> __global__ void product_two_columns(const T *a, const T *b, T *c, int n, int depth) {
    __shared__ T left[16][16], right[16][32];
    int x = threadIdx.x, y = threadIdx.y, first = blockIdx.x * 32 + x;
    T sums[2] = {};
    for (int from = 0; from < depth; from += 16) {
        left[y][x] = a[row() * depth + from + x];
        for (int i = 0; i < 2; i++) right[y][x + 16 * i] = b[(from + y) * n + first + 16 * i];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 2; i++) sums[i] += left[y][k] * right[k][x + 16 * i];
        __syncthreads();
    }
    for (int i = 0; i < 2; i++) c[row() * n + first + 16 * i] = sums[i];
}

// Softmax and norms
__global__ void masked_softmax(const float *in, const int *mask, float *out, int n) {
    in += gid() / 32 * n, out += gid() / 32 * n;
    float most = -1e30f, sum = 0;
    for (int i = lane(); i < n; i += 32)
        if (mask[i] % 4) most = fmaxf(most, in[i]);
    most = max_of_warp(most);
    for (int i = lane(); i < n; i += 32) {
        float weight = mask[i] % 4 ? expf(in[i] - most) : 0;
        out[i] = weight, sum += weight;
    }
    float scale = 1 / sum_of_warp(sum);
    for (int i = lane(); i < n; i += 32) out[i] *= scale;
}
template <class T> __global__ void softmax_with_temperature(const T *in, T *out, int n, T temperature) {
    in += blockIdx.x * n, out += blockIdx.x * n;
    T sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) sum += exp(in[i] / temperature);
    sum = sum_of_block(sum);
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = exp(in[i] / temperature) / sum;
}
__global__ void batch_norm(const float *in, const float *gain, float *out, int batch, int pixels) {
    float sum = 0, squares = 0;
    for (int b = 0; b < batch; b++)
        for (int i = threadIdx.x; i < pixels; i += blockDim.x) {
            float x = in[(b * gridDim.x + blockIdx.x) * pixels + i];
            sum += x, squares += x * x;
        }
    float mean = sum_of_block(sum) / (batch * pixels);
    float scale = gain[blockIdx.x] * rsqrtf(sum_of_block(squares) / (batch * pixels) - mean * mean + 1e-5f);
    for (int b = 0; b < batch; b++)
        for (int i = threadIdx.x; i < pixels; i += blockDim.x) {
            int at = (b * gridDim.x + blockIdx.x) * pixels + i;
            out[at] = (in[at] - mean) * scale;
        }
}
__global__ void scale_rows_to_range(const float *in, float *out, int n) {
    int first = gid() / 32 * n;
    float low = 1e30f, high = -1e30f;
    for (int i = lane(); i < n; i += 32) low = fminf(low, in[first + i]), high = fmaxf(high, in[first + i]);
    low = -max_of_warp(-low), high = max_of_warp(high);
    for (int i = lane(); i < n; i += 32) out[first + i] = (in[first + i] - low) / (high - low);
}
template <class T> __global__ void clip_by_norm(const T *in, T *out, int n) {
    T squares = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) squares += in[blockIdx.x * n + i] * in[blockIdx.x * n + i];
    T scale = min((T)1, 5 / sqrt(sum_of_block(squares)));
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[blockIdx.x * n + i] = in[blockIdx.x * n + i] * scale;
}
__global__ void loss_gradient(const float *logits, const int *labels, float *out, int classes) {
    logits += gid() * classes, out += gid() * classes;
    float sum = 0;
    for (int c = 0; c < classes; c++) sum += expf(logits[c]);
    int label = labels[gid()] % classes;
    for (int c = 0; c < classes; c++) out[c] = expf(logits[c]) / sum - (c == label);
}

// Short rows, with exp and shuffles
__global__ void choose_expert(const float *logits, int *chosen, float *weights, int experts) {
    int own = gid() / 32, best = 0;
    float most = -1e30f, sum = 0;
    for (int i = lane(); i < experts; i += 32) {
        float x = logits[own * experts + i];
        sum += expf(x);
        if (x > most) most = x, best = i;
    }
    for (int offset = 16; offset > 0; offset /= 2) {
        float other = __shfl_down_sync(ALL, most, offset);
        int place = __shfl_down_sync(ALL, best, offset);
        if (other > most) most = other, best = place;
    }
    sum = sum_of_warp(sum);
    if (lane() == 0) chosen[own] = best, weights[own] = expf(most) / sum;
}
template <class T> __global__ void logistic_loss(const T *logits, const T *labels, T *loss, int n) {
    int first = gid() / 32 * n;
    T sum = 0;
    for (int i = lane(); i < n; i += 32) sum += log(1 + exp(logits[first + i])) - labels[first + i] * logits[first + i];
    sum = sum_of_warp(sum);
    if (lane() == 0) loss[gid() / 32] = sum / n;
}
__global__ void mixture_weights(const float *points, const float *means, float *out, int size) {
    float square = 0;
    for (int d = 0; d < size; d++) {
        float step = points[gid() / 32 * size + d] - means[d * 32 + lane()];
        square += step * step;
    }
    float weight = expf(-square / 2);
    out[gid()] = weight / sum_of_warp(weight);
}
__global__ void forward_pass_of_chain(const float *seen, float *out, int steps) {
    float belief = 1.0f / 32;
    for (int s = 0; s < steps; s++) {
        float moved = 0.8f * belief + 0.2f * __shfl_sync(ALL, belief, (lane() + 31) % 32);
        belief = moved * expf(-seen[(gid() / 32 * steps + s) * 32 + lane()]);
        belief /= sum_of_warp(belief);
    }
    out[gid()] = belief;
}
__global__ void log_sum_exp_by_half_warps(const float *in, float *out, int n) {
    int own = gid() / 16;
    float sum = 0;
    for (int i = threadIdx.x % 16; i < n; i += 16) sum += __expf(in[own * n + i]);
    for (int offset = 8; offset > 0; offset /= 2) sum += __shfl_down_sync(ALL, sum, offset, 16);
    if (threadIdx.x % 16 == 0) out[own] = __logf(sum);
}

// Stencils
template <class T> __global__ void advect_upwind(const T *in, const T *u, const T *v, T *out, int n) {
    int x = column(), y = row(), i = y * n + x;
    if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1) return;
    T across = u[i] - (T)0.5, down = v[i] - (T)0.5;
    T dx = across > 0 ? in[i] - in[i - 1] : in[i + 1] - in[i], dy = down > 0 ? in[i] - in[i - n] : in[i + n] - in[i];
    out[i] = in[i] - (T)0.1 * (across * dx + down * dy);
}
__global__ void smooth_volume(const float *in, float *out, int n) {
    int x = column(), y = row(), z = blockIdx.z + 1;
    if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1) return;
    float sum = 0;
    for (int dz = -1; dz <= 1; dz++)
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++) sum += in[((z + dz) * n + y + dy) * n + x + dx];
    out[(z * n + y) * n + x] = sum / 27;
}
__constant__ float bell[9] = {0.02f, 0.06f, 0.12f, 0.19f, 0.22f, 0.19f, 0.12f, 0.06f, 0.02f};
__global__ void gaussian_rows(const float *in, float *out, int n) {
    __shared__ float cells[256 + 8];
    int t = threadIdx.x, x = column();
    in += blockIdx.y * n;
    cells[t + 4] = in[x];
    if (t < 4) cells[t] = in[max(x - 4, 0)], cells[t + blockDim.x + 4] = in[min(x + (int)blockDim.x, n - 1)];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 9; k++) sum += bell[k] * cells[t + k];
    out[blockIdx.y * n + x] = sum;
}
template <class T> __global__ void update_electric_field(T *e, const T *hx, const T *hy, const T *material, int n) {
    int x = column(), y = row(), i = y * n + x;
    if (x > 0 && y > 0) e[i] += material[i] * (hy[i] - hy[i - 1] - hx[i] + hx[i - n]);
}
__global__ void match_template(const float *image, const float *pattern, float *out, int n, int side) {
    float sum = 0;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) sum += fabsf(image[(row() + y) * (n + side) + column() + x] - pattern[y * side + x]);
    out[row() * n + column()] = sum;
}
template <class T> __global__ void shallow_water(const T *height, const T *flow, T *next_height, T *next_flow) {
    int left = max(gid() - 1, 0), right = min(gid() + 1, threads() - 1);
    T hl = 1 + height[left], hr = 1 + height[right], ql = flow[left], qr = flow[right];
    next_height[gid()] = (hl + hr) / 2 - (T)0.05 * (qr - ql) - 1;
    next_flow[gid()] = (ql + qr) / 2 - (T)0.05 * (qr * qr / hr - ql * ql / hl + (T)4.9 * (hr * hr - hl * hl));
}

// Particles
struct Body { float x, y, z, mass, u, v, w; };
__global__ void accelerate_bodies(const Body *bodies, Body *out, int n) {
    Body own = bodies[gid()];
    for (int j = 0; j < n; j++) {
        float dx = bodies[j].x - own.x, dy = bodies[j].y - own.y, dz = bodies[j].z - own.z;
        float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 1e-4f), pull = 0.01f * bodies[j].mass * inverse * inverse * inverse;
        own.u += pull * dx, own.v += pull * dy, own.w += pull * dz;
    }
    out[gid()] = own;
}
template <class T> __global__ void field_of_charges(const T *x, const T *y, const T *charge, T *out, int n) {
    __shared__ T xs[128], ys[128], charges[128];
    T px = (T)gid() / threads(), py = 1.5, ex = 0, ey = 0;
    for (int from = 0; from < n; from += 128) {
        int t = threadIdx.x;
        xs[t] = x[from + t], ys[t] = y[from + t], charges[t] = charge[from + t];
        __syncthreads();
        for (int j = 0; j < 128; j++) {
            T dx = px - xs[j], dy = py - ys[j], strength = charges[j] / (dx * dx + dy * dy);
            ex += strength * dx, ey += strength * dy;
        }
        __syncthreads();
    }
    out[gid()] = ex, out[threads() + gid()] = ey;
}
__global__ void nearest_neighbour(const float2 *points, int *out, int n) {
    float2 own = points[gid()];
    float least = 1e30f;
    int nearest = -1;
    for (int j = 0; j < n; j++) {
        float dx = points[j].x - own.x, dy = points[j].y - own.y, square = dx * dx + dy * dy;
        if (j != gid() && square < least) least = square, nearest = j;
    }
    out[gid()] = nearest;
}
__global__ void energy_of_each_body(const double *x, const double *y, const double *z, double *out, int n) {
    int i = blockIdx.x;
    double sum = 0;
    for (int j = threadIdx.x; j < n; j += blockDim.x) {
        double dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
        sum -= rsqrt(dx * dx + dy * dy + dz * dz + 1e-6);
    }
    sum = sum_of_block(sum);
    if (threadIdx.x == 0) out[i] = sum;
}

// Sorts
__global__ void selection_sort_rows(const int *in, int *out, int n) {
    __shared__ int keys[32][128];
    int t = threadIdx.x;
    for (int i = 0; i < n; i++) keys[i][t] = in[i * threads() + gid()];
    for (int i = 0; i < n; i++) {
        int least = i;
        for (int j = i + 1; j < n; j++)
            if (keys[j][t] < keys[least][t]) least = j;
        out[i * threads() + gid()] = keys[least][t];
        keys[least][t] = keys[i][t];
    }
}
__global__ void counting_sort_in_block(const int *in, int *out, int n) {
    __shared__ int counts[64], starts[64];
    in += blockIdx.x * n, out += blockIdx.x * n;
    if (threadIdx.x < 64) counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(&counts[in[i] % 64], 1);
    __syncthreads();
    if (threadIdx.x == 0)
        for (int digit = 0, sum = 0; digit < 64; digit++) starts[digit] = sum, sum += counts[digit];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[atomicAdd(&starts[in[i] % 64], 1)] = in[i];
}
__global__ void merge_runs(const int *in, int *out, int run) {
    int first = 2 * run * gid(), i = first, j = first + run;
    for (int k = first; k < first + 2 * run; k++)
        out[k] = i < first + run && (j == first + 2 * run || in[i] <= in[j]) ? in[i++] : in[j++];
}
__global__ void transposition_sort_in_warp(const int *in, int *out) {
    int key = in[gid()];
    for (int phase = 0; phase < 32; phase++) {
        int partner = min(max((lane() + phase) % 2 ? lane() - 1 : lane() + 1, 0), 31), other = __shfl_sync(ALL, key, partner);
        key = partner > lane() ? min(key, other) : max(key, other);
    }
    out[gid()] = key;
}
__global__ void split_by_pivot(const int *in, int *out, int pivot) {
    __shared__ int smaller, larger;
    if (threadIdx.x == 0) smaller = larger = 0;
    __syncthreads();
    int key = in[gid()];
    int place = key < pivot ? atomicAdd(&smaller, 1) : blockDim.x - 1 - atomicAdd(&larger, 1);
    out[blockIdx.x * blockDim.x + place] = key;
}

// Scans
template <class T> __global__ void brent_kung_scan(const T *in, T *out, T *totals) {
    __shared__ T cells[1024];
    int t = threadIdx.x, n = 2 * blockDim.x, first = blockIdx.x * n;
    cells[t] = in[first + t], cells[t + blockDim.x] = in[first + t + blockDim.x];
    for (int stride = 1; stride < n; stride *= 2) {
        __syncthreads();
        int i = (t + 1) * 2 * stride - 1;
        if (i < n) cells[i] += cells[i - stride];
    }
    for (int stride = n / 4; stride > 0; stride /= 2) {
        __syncthreads();
        int i = (t + 1) * 2 * stride - 1;
        if (i + stride < n) cells[i + stride] += cells[i];
    }
    __syncthreads();
    out[first + t] = cells[t], out[first + t + blockDim.x] = cells[t + blockDim.x];
    if (t == 0) totals[blockIdx.x] = cells[n - 1];
}
__global__ void discounted_returns(const float *rewards, const int *ends, float *out, int steps) {
    float sum = 0;
    for (int s = steps - 1; s >= 0; s--) {
        int at = s * threads() + gid();
        sum = rewards[at] + (ends[at] % 16 ? 0.99f * sum : 0);
        out[at] = sum;
    }
}
__global__ void running_maximum_of_rows(const float *in, float *out, int n) {
    int first = gid() / 32 * n;
    float before = -1e30f;
    for (int i = lane(); i < n; i += 32) {
        float x = fmaxf(in[first + i], before);
        for (int offset = 1; offset < 32; offset *= 2) x = fmaxf(x, __shfl_up_sync(ALL, x, offset));
        out[first + i] = x;
        before = __shfl_sync(ALL, x, 31);
    }
}
__global__ void number_the_runs(const int *in, int *out) {
    __shared__ int counts[32];
    unsigned starts = __ballot_sync(ALL, gid() == 0 || in[gid()] % 4 != in[gid() - 1] % 4);
    if (lane() == 0) counts[threadIdx.x / 32] = __popc(starts);
    __syncthreads();
    int number = __popc(starts << (31 - lane()));
    for (int warp = 0; warp < threadIdx.x / 32; warp++) number += counts[warp];
    out[gid()] = number;
}
__global__ void smooth_each_series(const float *in, float *out, int n) {
    float mean = 0;
    for (int i = gid() * n; i < (gid() + 1) * n; i++) out[i] = mean = 0.9f * mean + 0.1f * in[i];
}

// Loops in double precision
__global__ void predator_and_prey(const double *in, double *out, int steps) {
    double prey = 1 + in[gid()], predators = 1;
    for (int i = 0; i < steps; i++) {
        double a = prey * (1.1 - 0.4 * predators), b = predators * (0.1 * prey - 0.4);
        double next_prey = prey + 0.01 * a, next_predators = predators + 0.01 * b;
        prey += 0.005 * (a + next_prey * (1.1 - 0.4 * next_predators));
        predators += 0.005 * (b + next_predators * (0.1 * next_prey - 0.4));
    }
    out[gid()] = prey + predators;
}
__global__ void bessel_series(const double *in, double *out, int terms) {
    double x = 8 * in[gid()], term = 1, sum = 1;
    for (int k = 1; k < terms; k++) term *= -x * x / (4.0 * k * k), sum += term;
    out[gid()] = sum;
}
__global__ void normal_by_trapezoids(const double *in, double *out, int pieces) {
    double h = 3 * in[gid()] / pieces, sum = 0.5;
    for (int i = 1; i < pieces; i++) sum += exp(-0.5 * (i * h) * (i * h));
    out[gid()] = 0.5 + sum * h * 0.3989422804014327;
}
__global__ void present_value(const double *rates, const double *payments, double *out, int years) {
    double factor = 1 / (1 + 0.1 * rates[gid()]), discount = 1, sum = 0;
    for (int year = 0; year < years; year++) discount *= factor, sum += payments[year * threads() + gid()] * discount;
    out[gid()] = sum;
}
__global__ void standard_map(const double *in, double *out, int steps) {
    double angle = 6 * in[gid()], momentum = 0.1;
    for (int i = 0; i < steps; i++) momentum += 0.9 * sin(angle), angle += momentum;
    out[gid()] = momentum;
}
__global__ void falling_with_drag(const double *in, double *out) {
    double x = 0, y = 1, u = 10, v = 5 + 10 * in[gid()];
    while (y > 0) {
        double drag = 0.02 * sqrt(u * u + v * v);
        u -= 0.04 * drag * u, v -= 0.04 * (9.81 + drag * v), x += 0.04 * u, y += 0.04 * v;
    }
    out[gid()] = x;
}
__global__ void logarithm_by_series(const double *in, double *out, int terms) {
    double z = in[gid()] / (in[gid()] + 2), power = z, sum = 0;
    for (int k = 0; k < terms; k++) sum += power / (2 * k + 1), power *= z * z;
    out[gid()] = 2 * sum;
}

// Each kernel runs on a grid that leaves SMs idle, and on one that fills the GPU.
template <class T> static void both(T *in, T *out) {
    T *b = in + M, *c = in + 2 * M;
    dim3 square(16, 16), wide(32, 8);
    batched_product<<<dim3(4, 4, 4), square>>>(in, b, out, 64), batched_product<<<dim3(2, 6, 100), wide>>>(in, b, out, 48);
    covariance_tiled<<<dim3(4, 4), square>>>(in, out, 64, 1024), covariance_tiled<<<dim3(24, 24), square>>>(in, out, 384, 128);
    product_two_columns<<<dim3(6, 12), square>>>(in, b, out, 192, 256), product_two_columns<<<dim3(16, 32), square>>>(in, b, out, 512, 96);
    banded_times_vector<<<32, 128>>>(in, b, out, 65), banded_times_vector<<<400, 256>>>(in, b, out, 9);
    softmax_with_temperature<<<8, 256>>>(in, out, 8000, (T)0.7), softmax_with_temperature<<<1024, 128>>>(in, out, 500, (T)0.7);
    clip_by_norm<<<24, 512>>>(in, out, 16384), clip_by_norm<<<1200, 256>>>(in, out, 768);
    logistic_loss<<<16, 128>>>(in, b, out, 400), logistic_loss<<<800, 256>>>(in, b, out, 80);
    advect_upwind<<<dim3(10, 10), square>>>(in, b, c, out, 160), advect_upwind<<<dim3(32, 125), wide>>>(in, b, c, out, 1000);
    update_electric_field<<<dim3(4, 16), wide>>>(out, in, b, c, 128), update_electric_field<<<dim3(64, 64), square>>>(out, in, b, c, 1024);
    shallow_water<<<40, 256>>>(in, b, out, out + M), shallow_water<<<3500, 256>>>(in, b, out, out + M);
    field_of_charges<<<16, 128>>>(in, b, c, out, 512), field_of_charges<<<512, 128>>>(in, b, c, out, 128);
    brent_kung_scan<<<8, 512>>>(in, out, out + M), brent_kung_scan<<<1500, 256>>>(in, out, out + M);
}

static void floats(float *in, float *out, int *keys) {
    float *b = in + M, *c = in + 2 * M;
    dim3 square(16, 16), wide(32, 8);
    product_four_rows<<<dim3(4, 4), wide>>>(in, b, out, 128, 128), product_four_rows<<<dim3(16, 16), wide>>>(in, b, out, 512, 96);
    product_split_depth<<<dim3(2, 2, 16), square>>>(in, b, out, 32, 2048), product_split_depth<<<dim3(8, 8, 8), square>>>(in, b, out, 128, 512);
    gated_layer<<<32, 128>>>(in, b, c, out, 2048), gated_layer<<<256, 256>>>(in, b, c, out, 512);
    masked_softmax<<<32, 128>>>(in, keys, out, 512), masked_softmax<<<1024, 256>>>(in, keys, out, 128);
    batch_norm<<<16, 256>>>(in, c, out, 32, 784), batch_norm<<<512, 128>>>(in, c, out, 16, 196);
    scale_rows_to_range<<<25, 128>>>(in, out, 1000), scale_rows_to_range<<<625, 256>>>(in, out, 200);
    loss_gradient<<<4, 128>>>(in, keys, out, 100), loss_gradient<<<240, 256>>>(in, keys, out, 10);
    choose_expert<<<16, 128>>>(in, (int *)out, out + M, 256), choose_expert<<<2048, 256>>>(in, (int *)out, out + M, 64);
    mixture_weights<<<64, 128>>>(in, b, out, 64), mixture_weights<<<2500, 256>>>(in, b, out, 8);
    forward_pass_of_chain<<<8, 128>>>(in, out, 100), forward_pass_of_chain<<<400, 256>>>(in, out, 12);
    log_sum_exp_by_half_warps<<<32, 128>>>(in, out, 200), log_sum_exp_by_half_warps<<<2000, 256>>>(in, out, 48);
    smooth_volume<<<dim3(1, 4, 30), wide>>>(in, out, 32), smooth_volume<<<dim3(3, 12, 94), wide>>>(in, out, 96);
    gaussian_rows<<<dim3(1, 128), 128>>>(in, out, 128), gaussian_rows<<<dim3(5, 720), 256>>>(in, out, 1280);
    match_template<<<dim3(6, 6), square>>>(in, b, out, 96, 16), match_template<<<dim3(12, 48), wide>>>(in, b, out, 384, 7);
    accelerate_bodies<<<4, 256>>>((Body *)in, (Body *)out, 1024), accelerate_bodies<<<200, 256>>>((Body *)in, (Body *)out, 100);
    nearest_neighbour<<<16, 128>>>((float2 *)in, (int *)out, 2048), nearest_neighbour<<<256, 256>>>((float2 *)in, (int *)out, 150);
    discounted_returns<<<4, 128>>>(in, keys, out, 200), discounted_returns<<<160, 256>>>(in, keys, out, 25);
    smooth_each_series<<<8, 64>>>(in, out, 250), smooth_each_series<<<150, 256>>>(in, out, 20);
    running_maximum_of_rows<<<20, 128>>>(in, out, 1024), running_maximum_of_rows<<<500, 256>>>(in, out, 256);
}

static void integers(int *in, int *out) {
    selection_sort_rows<<<8, 128>>>(in, out, 32), selection_sort_rows<<<400, 128>>>(in, out, 12);
    counting_sort_in_block<<<16, 512>>>(in, out, 8192), counting_sort_in_block<<<800, 256>>>(in, out, 1024);
    int *runs = array<int>(M, [](unsigned i) { return i % 64 * 16 + scramble(i) % 16; });
    merge_runs<<<8, 64>>>(runs, out, 64), merge_runs<<<256, 256>>>(runs, out, 4);
    transposition_sort_in_warp<<<32, 128>>>(in, out), transposition_sort_in_warp<<<1500, 256>>>(in, out);
    split_by_pivot<<<20, 512>>>(in, out, 30000), split_by_pivot<<<3000, 256>>>(in, out, 30000);
    number_the_runs<<<16, 1024>>>(in, out), number_the_runs<<<4000, 256>>>(in, out);
}

static void doubles(double *in, double *out) {
    energy_of_each_body<<<100, 128>>>(in, in + M, in + 2 * M, out, 4000), energy_of_each_body<<<1500, 256>>>(in, in + M, in + 2 * M, out, 1500);
    predator_and_prey<<<8, 128>>>(in, out, 500), predator_and_prey<<<512, 256>>>(in, out, 60);
    bessel_series<<<16, 256>>>(in, out, 60), bessel_series<<<800, 256>>>(in, out, 20);
    normal_by_trapezoids<<<10, 128>>>(in, out, 200), normal_by_trapezoids<<<400, 256>>>(in, out, 32);
    present_value<<<16, 128>>>(in, in + M, out, 360), present_value<<<250, 256>>>(in, in + M, out, 30);
    standard_map<<<4, 256>>>(in, out, 200), standard_map<<<300, 256>>>(in, out, 25);
    logarithm_by_series<<<12, 128>>>(in, out, 100), logarithm_by_series<<<600, 256>>>(in, out, 16);
    falling_with_drag<<<20, 64>>>(in, out), falling_with_drag<<<400, 256>>>(in, out);
}

int main() {
    float *in = reals<float>(3 * M), *out = zeros<float>(2 * M);
    double *wide = reals<double>(3 * M), *wide_out = zeros<double>(2 * M);
    int *keys = below(M, 65536);
    both(in, out), both(wide, wide_out), floats(in, out, keys), integers(keys, zeros<int>(M)), doubles(wide, wide_out);
    return finish();
}
