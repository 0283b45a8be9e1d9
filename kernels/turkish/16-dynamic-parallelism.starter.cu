#include <stdio.h>
#include <stdlib.h>

const int LONGEST_SHORT_ROW = 32;

__global__ void fill(int *row, int length, int value) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < length)
        row[i] = value;
}

// For a single thread.
__global__ void add_up(const int *cells, int count, long long *total) {
    long long sum = 0;
    for (int i = 0; i < count; i++)
        sum += cells[i];
    *total = sum;
}

// Row r is the cells from starts[r] up to starts[r + 1], and is to be filled with r + 1.
__global__ void fill_rows(int *cells, const int *starts, int rows, long long *total) {
    // TODO: hand each long row to a grid of `fill`, and have `add_up` run once when all rows are full.
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= rows)
        return;
    int *row = cells + starts[r], length = starts[r + 1] - starts[r];
    for (int i = 0; i < length; i++)
        row[i] = r + 1;
}

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: %s GRID BLOCK ROWS\n", argv[0]);
        return 2;
    }
    int grid = atoi(argv[1]), block = atoi(argv[2]), rows = atoi(argv[3]);

    int *starts, *d_starts, *d_cells;
    check(cudaMallocHost(&starts, (rows + 1) * sizeof(int)));
    starts[0] = 0;
    for (int r = 0; r < rows; r++)
        starts[r + 1] = starts[r] + (r % 100 == 0 ? 2003 : r % 100 == 40 ? 32 : r % 100 == 70 ? 33 : 3);

    long long total = 0, *d_total;
    check(cudaMalloc(&d_starts, (rows + 1) * sizeof(int)));
    check(cudaMalloc(&d_cells, starts[rows] * sizeof(int)));
    check(cudaMalloc(&d_total, sizeof total));
    check(cudaMemcpy(d_starts, starts, (rows + 1) * sizeof(int), cudaMemcpyHostToDevice));
    check(cudaMemset(d_cells, 0, starts[rows] * sizeof(int)));
    check(cudaMemset(d_total, 0, sizeof total));

    fill_rows<<<grid, block>>>(d_cells, d_starts, rows, d_total);
    check(cudaGetLastError());
    check(cudaMemcpy(&total, d_total, sizeof total, cudaMemcpyDeviceToHost));
    printf("total: %lld\n", total);

    check(cudaFree(d_starts));
    check(cudaFree(d_cells));
    check(cudaFree(d_total));
    check(cudaFreeHost(starts));
    return 0;
}
