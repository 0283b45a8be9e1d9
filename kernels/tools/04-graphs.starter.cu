#include <stdio.h>
#include <stdlib.h>

__global__ void add_round(int *data, int n, int round) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] += round;
}

__global__ void subtract_one(int *data, int n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] -= 1;
}

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

void run(int *d_data, int n, int rounds, int grid, int block) {
    // TODO: record one round as a graph, and launch that once for each round.
    for (int round = 1; round <= rounds; round++) {
        add_round<<<grid, block>>>(d_data, n, round);
        subtract_one<<<grid, block>>>(d_data, n);
    }
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fprintf(stderr, "usage: %s GRID BLOCK N ROUNDS\n", argv[0]);
        return 2;
    }
    int grid = atoi(argv[1]), block = atoi(argv[2]), n = atoi(argv[3]), rounds = atoi(argv[4]);

    int *d_data, *data = new int[n]();
    check(cudaMalloc(&d_data, n * sizeof(int)));
    check(cudaMemcpy(d_data, data, n * sizeof(int), cudaMemcpyHostToDevice));
    run(d_data, n, rounds, grid, block);
    check(cudaMemcpy(data, d_data, n * sizeof(int), cudaMemcpyDeviceToHost));

    long long sum = 0;
    for (int i = 0; i < n; i++)
        sum += data[i];
    printf("sum: %lld\n", sum);
    delete[] data;
    check(cudaFree(d_data));
    return 0;
}
