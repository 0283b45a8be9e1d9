#include <stdio.h>
#include <stdlib.h>

__global__ void add_round(int *data, int n, int round) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] += round;
}

// It also adds each round's first element to data[n], so that main can check the rounds and not only their end.
__global__ void subtract_one(int *data, int n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] -= 1;
    if (i == 0)
        data[n] += data[0];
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

    size_t bytes = (n + 1) * sizeof(int);
    int *d_data, *data = new int[n + 1]();
    check(cudaMalloc(&d_data, bytes));
    check(cudaMemcpy(d_data, data, bytes, cudaMemcpyHostToDevice));
    run(d_data, n, rounds, grid, block);
    check(cudaMemcpy(data, d_data, bytes, cudaMemcpyDeviceToHost));

    long long sum = 0;
    for (int i = 0; i < n; i++)
        sum += data[i];
    printf("sum: %lld\nfirst element over all rounds: %d\n", sum, data[n]);
    delete[] data;
    check(cudaFree(d_data));
    return 0;
}
