// fails as technique
// The lesson's flag says whether an element arrived at `wanted` in any step
// at all. Now count **in how many of the steps** one did.
//
// The kernel and `main` are given. Write `count_hits`, which launches
// `count_up` once for each step, leaves the final values in `data`, and
// returns that count. The array may cross the bus **only once each way**. The
// flag may cross as often as you need.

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

// Adds 1 to every element, `steps` times over. Returns in how many of the steps an element arrived at `wanted`.
int count_hits(int *data, int n, int wanted, int steps, int grid, int block) {
    int hits = 0;
    int *d, *f;
    check(cudaMalloc(&d, n * sizeof(int)));
    check(cudaMemcpy(d, data, n * sizeof(int), cudaMemcpyHostToDevice));

    for (int step = 0; step < steps; step++) {
        int h;
        check(cudaMalloc(&f, sizeof(int)));
        check(cudaMemset(f, 0, sizeof(int)));
        count_up<<<grid, block>>>(d, n, wanted, f);
        check(cudaMemcpy(&h, f, sizeof h, cudaMemcpyDeviceToHost));
        hits += h;
    }

    check(cudaMemcpy(data, d, n * sizeof(int), cudaMemcpyDeviceToHost));
    return hits;
}

int main(int argc, char **argv) {
    if (argc != 7) {
        fprintf(stderr, "usage: %s GRID BLOCK N FIRST WANTED STEPS\n", argv[0]);
        return 2;
    }
    int grid = atoi(argv[1]), block = atoi(argv[2]), n = atoi(argv[3]);
    int first = atoi(argv[4]), wanted = atoi(argv[5]), steps = atoi(argv[6]);

    int *data = (int *)malloc(n * sizeof(int));
    if (!data) {
        perror("malloc");
        return 1;
    }
    for (int i = 0; i < n; i++)
        data[i] = first + i;

    int hits = count_hits(data, n, wanted, steps, grid, block);

    long long sum = 0;
    for (int i = 0; i < n; i++)
        sum += data[i];
    printf("sum: %lld\nhits: %d\n", sum, hits);
    free(data);
    return 0;
}
