// Dynamic parallelism: kernels that split a range among children, and a tail launch. Needs -rdc=true.
#include <cstdio>
const int N = 256;
__device__ int launches;
__global__ void split(int *data, int first, int count, int depth) {
    if (threadIdx.x == 0)
        atomicAdd(&launches, 1);
    if (count <= 32) {
        if (threadIdx.x < count)
            data[first + threadIdx.x] += 1000 * depth + first;
        return;
    }
    if (threadIdx.x == 0) {
        cudaStream_t stream;
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
        split<<<1, 32, 0, stream>>>(data, first, count / 4, depth + 1);
        cudaStreamDestroy(stream);
        split<<<1, 32>>>(data, first + count / 4, count - count / 4, depth + 1);
    }
}
__global__ void fill(int *data) {
    data[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x;
}
__global__ void summarize(const int *data) {
    int sum = 0;
    for (int i = 0; i < N; i++)
        sum += data[i];
    printf("the tail sees sum %d after %d launches\n", sum, launches);
}
__global__ void parent(int *data) {
    summarize<<<1, 1, 0, cudaStreamTailLaunch>>>(data);
    fill<<<N / 64, 64>>>(data);
    split<<<1, 32>>>(data, 0, N, 0);
    printf("the parent's last error is %d\n", (int)cudaGetLastError());
}
int main() {
    int host[N], *data;
    cudaMalloc(&data, sizeof host);
    parent<<<1, 1>>>(data);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
    cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
    for (int i = 0; i < N; i += 51)
        printf("data[%d] = %d\n", i, host[i]);
}
