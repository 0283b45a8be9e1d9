#include <stdio.h>
#include <stdlib.h>

// A graph keeps the arguments that it was recorded with, so a value that changes must be in memory.
__global__ void add_round(int *data, int n, const int *round) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] += *round;
}

__global__ void next_round(int *round) {
    *round += 1;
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
    cudaStream_t stream;
    check(cudaStreamCreate(&stream));
    int *d_round;
    check(cudaMalloc(&d_round, sizeof(int)));
    check(cudaMemsetAsync(d_round, 0, sizeof(int), stream));

    cudaGraph_t graph;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    next_round<<<1, 1, 0, stream>>>(d_round);
    add_round<<<grid, block, 0, stream>>>(d_data, n, d_round);
    subtract_one<<<grid, block, 0, stream>>>(d_data, n);
    check(cudaStreamEndCapture(stream, &graph));

    cudaGraphExec_t executable;
    check(cudaGraphInstantiate(&executable, graph, 0));
    for (int round = 1; round <= rounds; round++)
        check(cudaGraphLaunch(executable, stream));
    check(cudaStreamSynchronize(stream));

    check(cudaGraphExecDestroy(executable));
    check(cudaGraphDestroy(graph));
    check(cudaFree(d_round));
    check(cudaStreamDestroy(stream));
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
