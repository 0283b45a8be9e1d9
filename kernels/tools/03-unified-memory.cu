#include <stdio.h>
#include <stdlib.h>

enum { EARLY_READ, ON_DEMAND, PREFETCH, COPIES };

__global__ void add_one(int *data, int n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] += 1;
}

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

// Starts to move pages to a GPU, or with cudaCpuDeviceId to the host. Some systems do not support this hint.
void prefetch(const void *data, size_t bytes, int device) {
    int is_supported;
    check(cudaDeviceGetAttribute(&is_supported, cudaDevAttrConcurrentManagedAccess, 0));
    if (!is_supported)
        return;
#if CUDART_VERSION >= 13000
    cudaMemLocation place = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
    check(cudaMemPrefetchAsync(data, bytes, place, 0));
#else
    check(cudaMemPrefetchAsync(data, bytes, device));
#endif
}

void fill(int *data, int n) {
    for (int i = 0; i < n; i++)
        data[i] = i;
}

void print_sum(const int *data, int n) {
    long long sum = 0;
    for (int i = 0; i < n; i++)
        sum += data[i];
    printf("sum: %lld\n", sum);
}

// One pointer for both sides.
void with_managed_memory(int n, int passes, int grid, int block, int how) {
    size_t bytes = n * sizeof(int);
    int *data;
    check(cudaMallocManaged(&data, bytes));
    fill(data, n); // the pages are now on the host

    if (how == PREFETCH)
        prefetch(data, bytes, 0);
    for (int pass = 0; pass < passes; pass++)
        add_one<<<grid, block>>>(data, n);
    check(cudaGetLastError());
    if (how == PREFETCH)
        prefetch(data, bytes, cudaCpuDeviceId);

    if (how != EARLY_READ)
        check(cudaDeviceSynchronize());
    print_sum(data, n);
    check(cudaFree(data));
}

// Two pointers and two copies, of which the second also waits for the kernels.
void with_copies(int n, int passes, int grid, int block) {
    size_t bytes = n * sizeof(int);
    int *data, *d_data;
    check(cudaMallocHost(&data, bytes));
    check(cudaMalloc(&d_data, bytes));
    fill(data, n);

    check(cudaMemcpy(d_data, data, bytes, cudaMemcpyHostToDevice));
    for (int pass = 0; pass < passes; pass++)
        add_one<<<grid, block>>>(d_data, n);
    check(cudaGetLastError());
    check(cudaMemcpy(data, d_data, bytes, cudaMemcpyDeviceToHost));

    print_sum(data, n);
    check(cudaFree(d_data));
    check(cudaFreeHost(data));
}

int main(int argc, char **argv) {
    if (argc != 6) {
        fprintf(stderr, "usage: %s GRID BLOCK N PASSES HOW\n", argv[0]);
        return 2;
    }
    int grid = atoi(argv[1]), block = atoi(argv[2]), n = atoi(argv[3]), passes = atoi(argv[4]), how = atoi(argv[5]);
    if (how == COPIES)
        with_copies(n, passes, grid, block);
    else
        with_managed_memory(n, passes, grid, block, how);
    return 0;
}
