// fails as wrong
// The program reads four batches of numbers into the same array `in`, and has
// a kernel add each batch to `totals`. The kernel uses both arrays where they
// lie, in host memory. The sum comes out wrong.
//
// **Make the host wait where it must.** Keep the four launches, and add no
// copies. Think of what the host writes as well as what it reads.

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// Adds in[i] to totals[i], by ones.
__global__ void add_slowly(const int *in, float *totals, int n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float x = totals[i];
    for (int left = in[i]; left > 0; left--)
        x += 1;
    totals[i] = x;
}

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

void read_batch(int *in, int n, int batch, int seed) {
    for (int i = 0; i < n; i++)
        in[i] = seed + batch;
    in[0] += 1 << 19;
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fprintf(stderr, "usage: %s GRID BLOCK N SEED\n", argv[0]);
        return 2;
    }
    int grid = atoi(argv[1]), block = atoi(argv[2]), n = atoi(argv[3]), seed = atoi(argv[4]);

    int *in;
    float *totals;
    check(cudaMallocHost(&in, n * sizeof(int)));
    check(cudaMallocHost(&totals, n * sizeof(float)));
    for (int i = 0; i < n; i++)
        totals[i] = 0;

    // TODO: the host gets ahead of the GPU, and that does harm in two ways.
    for (int batch = 1; batch <= 4; batch++) {
        read_batch(in, n, batch, seed);
        add_slowly<<<grid, block>>>(in, totals, n);
        check(cudaGetLastError());
        usleep(400000);
    }

    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += totals[i];
    printf("sum: %.0f\n", sum);

    check(cudaFreeHost(in));
    check(cudaFreeHost(totals));
    return 0;
}
