// The neighbour on one of the four sides, or -1 if that is a wall or outside.
__device__ int neighbour(const unsigned char *ground, int dark, int n, int cell, int side) {
    int x = cell % n + (side == 0) - (side == 1), y = cell / n + (side == 2) - (side == 3);
    return x >= 0 && x < n && y >= 0 && y < n && ground[y * n + x] >= dark ? y * n + x : -1;
}

// One block does the whole search. The levels start as 0, and `queue` has room for all n * n cells.
__global__ void search(const unsigned char *ground, int dark, int n, int *levels, int *queue) {
    if (threadIdx.x == 0)
        levels[n / 2 * n + n / 2] = 1;
    __syncthreads();

    // TODO: visit only the cells of the frontier.
    for (int level = 1, more = 1; more; level++) {
        more = 0;
        for (int cell = threadIdx.x; cell < n * n; cell += blockDim.x)
            if (levels[cell] == level)
                for (int side = 0; side < 4; side++) {
                    int next = neighbour(ground, dark, n, cell, side);
                    if (next >= 0 && levels[next] == 0) {
                        levels[next] = level + 1;
                        more = 1;
                    }
                }
        more = __syncthreads_or(more);
    }
}
