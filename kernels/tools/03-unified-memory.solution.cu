#include <stdio.h>
#include <stdlib.h>

struct Series {
    int count;
    int *values;
};

__global__ void add_to_all(Series *series, int step) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < series->count)
        series->values[i] += step;
}

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

// The kernel follows the pointer in the struct, so the struct and the array must both be managed.
Series *make_series(int count) {
    Series *series;
    check(cudaMallocManaged(&series, sizeof(Series)));
    series->count = count;
    check(cudaMallocManaged(&series->values, count * sizeof(int)));
    return series;
}

void free_series(Series *series) {
    check(cudaFree(series->values));
    check(cudaFree(series));
}

void run(Series *series, int step, int grid, int block) {
    add_to_all<<<grid, block>>>(series, step);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize()); // there is no cudaMemcpy that would wait for the kernel
}

bool is_managed(const void *pointer) {
    cudaPointerAttributes attributes;
    check(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type == cudaMemoryTypeManaged;
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fprintf(stderr, "usage: %s GRID BLOCK N STEP\n", argv[0]);
        return 2;
    }
    int grid = atoi(argv[1]), block = atoi(argv[2]), n = atoi(argv[3]), step = atoi(argv[4]);

    Series *series = make_series(n);
    printf("the series is %s\n", is_managed(series) && is_managed(series->values) ? "managed" : "not managed");
    for (int i = 0; i < n; i++)
        series->values[i] = i;
    run(series, step, grid, block);

    long long sum = 0;
    for (int i = 0; i < n; i++)
        sum += series->values[i];
    printf("sum: %lld\n", sum);
    free_series(series);
    return 0;
}
