// A tiled matrix product, launched with chevrons, cudaLaunchKernel and cudaLaunchKernelEx.
#include <cstdio>
#include <vector>
struct Matrix {
    int rows, columns;
    float *data;
    __device__ float at(int r, int c) const {
        return r < rows && c < columns ? data[r * columns + c] : 0;
    }
};
template <int TILE>
__global__ void multiply(Matrix a, Matrix b, float *c, float scale) {
    __shared__ float left[TILE][TILE];
    extern __shared__ float right[];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int t = 0; t < a.columns; t += TILE) {
        left[y][x] = a.at(row, t + x);
        right[y * TILE + x] = b.at(t + y, column);
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k * TILE + x];
        __syncthreads();
    }
    if (row < a.rows && column < b.columns)
        c[row * b.columns + column] = scale * sum;
}
static Matrix make(int rows, int columns, int period) {
    std::vector<float> host(rows * columns);
    for (size_t i = 0; i < host.size(); i++)
        host[i] = int(i % period) - 3;
    Matrix m = {rows, columns, nullptr};
    cudaMalloc(&m.data, host.size() * sizeof(float));
    cudaMemcpy(m.data, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice);
    return m;
}
static void show(const char *how, Matrix c) {
    std::vector<float> host(c.rows * c.columns);
    cudaMemcpy(host.data(), c.data, host.size() * sizeof(float), cudaMemcpyDeviceToHost);
    double checksum = 0;
    for (size_t i = 0; i < host.size(); i++)
        checksum += host[i] * (i % 13 + 1);
    printf("%s: corners %.1f %.1f, checksum %.1f, %s\n", how, host.front(), host.back(), checksum,
           cudaGetErrorName(cudaGetLastError()));
}
int main() {
    Matrix a = make(40, 50, 7), b = make(50, 30, 11), c = make(40, 30, 1);
    multiply<16><<<dim3(2, 3), dim3(16, 16), 1024>>>(a, b, c.data, 1);
    show("chevrons", c);
    float scale = 2;
    void *arguments[] = {&a, &b, &c.data, &scale};
    cudaLaunchKernel((void *)multiply<8>, dim3(4, 5), dim3(8, 8), arguments, 256, 0);
    show("cudaLaunchKernel", c);
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3(1, 2);
    config.blockDim = dim3(32, 32);
    config.dynamicSmemBytes = 4096;
    cudaLaunchKernelEx(&config, multiply<32>, a, b, c.data, 0.5f);
    show("cudaLaunchKernelEx", c);
}
