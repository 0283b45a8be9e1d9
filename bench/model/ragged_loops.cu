// Loops whose lanes go round unequally often, or for a number of rounds that only the launch tells.
#include <vector>

#define ROW int row = blockIdx.x * blockDim.x + threadIdx.x, first = starts[row], end = starts[row + 1]
__global__ void row_sums(const int *starts, const int *, const float *x, float *y) {
    ROW;
    float sum = 0;
    for (int i = first; i < end; i++) sum += x[i];
    y[row] = sum;
}
__global__ void neighbours_most(const int *starts, const int *to, const float *x, float *y) {
    ROW;
    float most = 0;
    for (int i = first; i < end; i++) most = fmaxf(most, x[to[i]]);
    y[row] = most;
}
__global__ void backwards(const int *starts, const int *, const float *x, float *y) {
    ROW;
    float value = 0;
    for (int i = end - 1; i >= first; i--) value = value * 0.5f + x[i];
    y[row] = value;
}
__global__ void triangle(const int *, const int *, const float *x, float *y) {
    float sum = 0;
    for (int k = 0; k <= threadIdx.x; k++) sum += x[k * 256 + threadIdx.x] * x[k];
    y[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
__global__ void kept_rolled(const int *starts, const int *, const float *x, float *y) {
    ROW;
    float sum = 0;
#pragma unroll 1
    for (int i = first; i < end; i++) sum += x[i];
    y[row] = sum;
}
__global__ void row_copies(const int *starts, const int *, const float *x, float *y) {
    ROW;
    for (int i = first; i < end; i++) y[i] = 2 * x[i];
}
__global__ void row_roots(const int *starts, const int *to, const float *x, float *y) {
    ROW;
    float sum = 0;
    for (int i = first; i < end; i++) sum += __expf(x[i]) * rsqrtf(x[to[i]] + 1) + __sinf(x[i + 9]);
    y[row] = sum;
}
__global__ void serial_tail(const int *starts, const int *, const float *x, float *y) {
    __shared__ float part[256];
    part[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    if (threadIdx.x) return;
    float sum = 0;
    for (int i = 1; i < 5 * (starts[blockIdx.x + 1] - starts[blockIdx.x]); i++) sum += part[i];
    y[blockIdx.x] = sum;
}

int main() {
    const int ROWS = 1 << 14;
    std::vector<int> starts = {0}, to;
    for (unsigned row = 0; row < ROWS; row++) starts.push_back(starts.back() + (row * 2654435761u >> 8) % 47);
    for (unsigned i = 0; i < starts.back(); i++) to.push_back((i * 2246822519u >> 8) % ROWS);
    int *s, *t;
    float *x, *y;
    cudaMalloc(&s, 4 * starts.size()), cudaMalloc(&t, 4 * to.size()), cudaMalloc(&x, 1 << 22), cudaMalloc(&y, 1 << 22);
    cudaMemcpy(s, starts.data(), 4 * starts.size(), cudaMemcpyDefault), cudaMemset(x, 0, 1 << 22);
    cudaMemcpy(t, to.data(), 4 * to.size(), cudaMemcpyDefault);
    for (auto kernel : {row_sums, neighbours_most, backwards, triangle, kept_rolled, row_copies, row_roots, serial_tail})
        kernel<<<ROWS / 256, 256>>>(s, t, x, y);
    return cudaDeviceSynchronize();
}
