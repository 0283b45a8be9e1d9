// The product of two square matrices, tile by tile. Open it with `cudalab matmul.cu`, and change TILE there.
#include <cstdio>
#include <vector>

#define TILE 4
#define N 256

// Each block computes one TILE x TILE square of c, and each thread one element of it.
__global__ void matmul(const float *a, const float *b, float *c, int n) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        // An element is loaded once and used by TILE threads, so a larger tile needs fewer loads.
        a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        b_tile[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
        __syncthreads(); // both tiles are complete
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads(); // no thread still reads them
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}

int main() {
    std::vector<float> host(N * N);
    for (int i = 0; i < N * N; i++)
        host[i] = i % 7;

    size_t bytes = host.size() * sizeof(float);
    float *a, *b, *c;
    cudaMalloc(&a, bytes);
    cudaMalloc(&b, bytes);
    cudaMalloc(&c, bytes);
    cudaMemcpy(a, host.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(b, host.data(), bytes, cudaMemcpyHostToDevice);

    int tiles = (N + TILE - 1) / TILE;
    matmul<<<dim3(tiles, tiles), dim3(TILE, TILE)>>>(a, b, c, N);

    cudaError_t status = cudaMemcpy(host.data(), c, bytes, cudaMemcpyDeviceToHost);
    printf("c[0] = %g\n", host[0]);
    cudaFree(a);
    cudaFree(b);
    cudaFree(c);
    return status != cudaSuccess;
}
