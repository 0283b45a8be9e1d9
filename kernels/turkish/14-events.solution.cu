#include <stdio.h>
#include <stdlib.h>

const int LAPS = 4;

// Each thread walks `steps` places round a ring of n, from its own. In one of its walks, thread 0 loses its way and
// goes round many more times.
__global__ void walk(int *places, int n, int steps) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    static int walks; // it keeps its value from launch to launch
    if (i == 0 && ++walks == 6)
        steps += 3 * steps / n * n;
    int place = i;
    for (int step = 0; step < steps; step++)
        place = place + 1 == n ? 0 : place + 1;
    places[i] = place;
}

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

// Yields the milliseconds that the sprints take together.
double train(int grid, int block, int *d_places, int n, int steps) {
    cudaEvent_t start[LAPS], stop[LAPS];
    for (int lap = 0; lap < LAPS; lap++) {
        check(cudaEventCreate(&start[lap]));
        check(cudaEventCreate(&stop[lap]));
    }

    for (int lap = 0; lap < LAPS; lap++) {
        walk<<<grid, block>>>(d_places, n, 3 * steps); // the jog
        check(cudaEventRecord(start[lap]));
        walk<<<grid, block>>>(d_places, n, steps); // the sprint
        check(cudaEventRecord(stop[lap]));
    }
    check(cudaEventSynchronize(stop[LAPS - 1]));

    double total = 0;
    for (int lap = 0; lap < LAPS; lap++) {
        float ms;
        check(cudaEventElapsedTime(&ms, start[lap], stop[lap]));
        total += ms;
        check(cudaEventDestroy(start[lap]));
        check(cudaEventDestroy(stop[lap]));
    }
    return total;
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fprintf(stderr, "usage: %s GRID BLOCK N STEPS\n", argv[0]);
        return 2;
    }
    int grid = atoi(argv[1]), block = atoi(argv[2]), n = atoi(argv[3]), steps = atoi(argv[4]);

    int *d_places, last;
    check(cudaMalloc(&d_places, n * sizeof(int)));
    double ms = train(grid, block, d_places, n, steps);
    check(cudaGetLastError());
    check(cudaMemcpy(&last, d_places + n - 1, sizeof last, cudaMemcpyDeviceToHost));
    printf("last place: %d\ntime: %.4f ms\n", last, ms);
    check(cudaFree(d_places));
    return 0;
}
