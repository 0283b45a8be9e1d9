// A stencil whose weights, settings and counters live in __constant__ and __device__ variables.
#include <cstdio>
const int N = 256, BLOCK = 64, RADIUS = 2;
struct Settings {
    char tag;
    double scale;
    short bias;
};
__constant__ float weights[2 * RADIUS + 1];
__constant__ Settings settings = {'s', 0.5, 3};
__device__ int calls = 10;
__device__ float result[N];
__device__ int primes[] = {2, 3, 5, 7, 11};
__device__ int *chosen = &primes[3];
__device__ const char *greeting = "hello";
__global__ void stencil(const float *in) {
    __shared__ float tile[BLOCK + 2 * RADIUS];
    int first = blockIdx.x * BLOCK;
    for (int i = threadIdx.x; i < BLOCK + 2 * RADIUS; i += BLOCK)
        tile[i] = in[min(max(first + i - RADIUS, 0), N - 1)];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += weights[k] * tile[threadIdx.x + k];
    result[first + threadIdx.x] = sum * settings.scale + settings.bias;
    atomicAdd(&calls, 1);
}
__global__ void describe() {
    printf("%s: tag %c, chosen %d, calls %d\n", greeting, settings.tag, *chosen, calls);
}
int main() {
    float host[N], taps[] = {1, 4, 6, 4, 1}, *in, *address;
    for (int i = 0; i < N; i++)
        host[i] = i * i % 17;
    cudaMalloc(&in, sizeof host);
    cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(weights, taps, sizeof taps);
    stencil<<<N / BLOCK, BLOCK>>>(in);
    cudaMemcpyFromSymbol(host, result, sizeof host);
    for (int i = 0; i < N; i += 51)
        printf("result[%d] = %.1f\n", i, host[i]);
    int replacement = 97, count;
    cudaMemcpyToSymbolAsync(primes, &replacement, sizeof(int), 3 * sizeof(int));
    describe<<<1, 1>>>();
    cudaDeviceSynchronize();
    size_t size;
    cudaGetSymbolSize(&size, result);
    cudaGetSymbolAddress((void **)&address, result);
    cudaMemcpy(host, address + 64, sizeof(float), cudaMemcpyDeviceToHost);
    cudaMemcpyFromSymbol(&count, calls, sizeof count);
    printf("size %zu, result[64] = %.1f, calls %d\n", size, host[0], count);
    cudaDeviceReset();
    cudaMemcpyFromSymbol(&count, calls, sizeof count);
    printf("calls after a reset %d, %s\n", count, cudaGetErrorName(cudaGetLastError()));
}
