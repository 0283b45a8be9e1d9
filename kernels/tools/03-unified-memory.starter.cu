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

Series *make_series(int count) {
    // TODO: allocate memory that both sides can use.
    Series *series = new Series;
    *series = {count, new int[count]};
    return series;
}

void free_series(Series *series) {
    delete[] series->values;
    delete series;
}

void run(Series *series, int step, int grid, int block) {
    // TODO: remove this deep copy.
    size_t bytes = series->count * sizeof(int);
    Series copy = *series, *d_series;
    check(cudaMalloc(&copy.values, bytes));
    check(cudaMalloc(&d_series, sizeof(Series)));
    check(cudaMemcpy(copy.values, series->values, bytes, cudaMemcpyHostToDevice));
    check(cudaMemcpy(d_series, &copy, sizeof(Series), cudaMemcpyHostToDevice));

    add_to_all<<<grid, block>>>(d_series, step);
    check(cudaGetLastError());

    check(cudaMemcpy(series->values, copy.values, bytes, cudaMemcpyDeviceToHost));
    check(cudaFree(copy.values));
    check(cudaFree(d_series));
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
