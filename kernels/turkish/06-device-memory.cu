#include <stdio.h>
#include <stdlib.h>

__global__ void count_up(int *data, int n, int wanted, int *found) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        data[i] += 1;
        if (data[i] == wanted)
            *found = 1;
    }
}

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

int main(int argc, char **argv) {
    if (argc != 7) {
        fprintf(stderr, "usage: %s GRID BLOCK N WANTED TRIPS STEPS_A_TRIP\n", argv[0]);
        return 2;
    }
    int grid = atoi(argv[1]), block = atoi(argv[2]), n = atoi(argv[3]);
    int wanted = atoi(argv[4]), trips = atoi(argv[5]), steps = atoi(argv[6]);

    size_t bytes = n * sizeof(int);
    int *data = (int *)malloc(bytes), found = 0;
    if (!data) {
        perror("malloc");
        return 1;
    }
    for (int i = 0; i < n; i++)
        data[i] = i;

    int *d_data, *d_found;
    check(cudaMalloc(&d_data, bytes));
    check(cudaMalloc(&d_found, sizeof(int)));
    check(cudaMemcpy(d_found, &found, sizeof(int), cudaMemcpyHostToDevice));

    for (int trip = 0; trip < trips; trip++) {
        check(cudaMemcpy(d_data, data, bytes, cudaMemcpyHostToDevice));
        for (int step = 0; step < steps; step++)
            count_up<<<grid, block>>>(d_data, n, wanted, d_found);
        check(cudaGetLastError());
        check(cudaMemcpy(data, d_data, bytes, cudaMemcpyDeviceToHost));
    }

    check(cudaMemcpy(&found, d_found, sizeof(int), cudaMemcpyDeviceToHost));
    check(cudaFree(d_data));
    check(cudaFree(d_found));

    long long sum = 0;
    for (int i = 0; i < n; i++)
        sum += data[i];
    printf("sum: %lld\nfound: %d\n", sum, found);
    free(data);
    return 0;
}
