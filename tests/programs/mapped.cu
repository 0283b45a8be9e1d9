// Pinned, registered and mapped host memory, with a host that polls a flag written by a kernel.
#include <chrono>
#include <cstdio>
#include <cstdlib>
__global__ void square(int *data, volatile int *done) {
    data[threadIdx.x] *= data[threadIdx.x];
    __threadfence_system();
    __syncthreads();
    if (threadIdx.x == 0 && done)
        *done = 1;
}
static long sum(const int *data, int n) {
    long total = 0;
    for (int i = 0; i < n; i++)
        total += data[i];
    return total;
}
int main() {
    const int N = 128;
    int *pinned, *mapped, *flag, *device, *alias, *flagAlias;
    cudaSetDeviceFlags(cudaDeviceMapHost);
    cudaMallocHost(&pinned, N * sizeof(int));
    cudaHostAlloc(&mapped, N * sizeof(int), cudaHostAllocMapped);
    cudaHostAlloc(&flag, sizeof(int), cudaHostAllocMapped);
    int *registered = (int *)aligned_alloc(4096, 4096);
    for (int i = 0; i < N; i++) {
        pinned[i] = i;
        mapped[i] = 2 * i;
        registered[i] = 3 * i;
    }

    cudaMalloc(&device, N * sizeof(int));
    cudaMemcpyAsync(device, pinned, N * sizeof(int), cudaMemcpyHostToDevice);
    square<<<1, N>>>(device, nullptr);
    cudaMemcpyAsync(pinned, device, N * sizeof(int), cudaMemcpyDeviceToHost);
    cudaStreamSynchronize(0);
    printf("pinned %ld\n", sum(pinned, N));

    *flag = 0;
    cudaHostGetDevicePointer(&alias, mapped, 0);
    cudaHostGetDevicePointer(&flagAlias, flag, 0);
    square<<<1, N>>>(alias, flagAlias);
    auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    while (!*(volatile int *)flag && std::chrono::steady_clock::now() < deadline) {
    }
    __sync_synchronize();
    printf("flag %d, mapped %ld, same address %d\n", *flag, sum(mapped, N), alias == mapped);

    printf("register: %s\n", cudaGetErrorName(cudaHostRegister(registered, 4096, cudaHostRegisterMapped)));
    cudaHostGetDevicePointer(&alias, registered, 0);
    square<<<1, N>>>(alias, nullptr);
    cudaDeviceSynchronize();
    printf("registered %ld\n", sum(registered, N));
    cudaHostUnregister(registered);
    free(registered);
    cudaFreeHost(pinned);
    cudaFreeHost(mapped);
    cudaFreeHost(flag);
    cudaFree(device);
    puts(cudaGetErrorName(cudaGetLastError()));
}
