// The neighbour on one of the four sides, or -1 if that is a wall or outside.
__device__ int neighbour(const unsigned char *ground, int dark, int n, int cell, int side) {
    int x = cell % n + (side == 0) - (side == 1), y = cell / n + (side == 2) - (side == 3);
    return x >= 0 && x < n && y >= 0 && y < n && ground[y * n + x] >= dark ? y * n + x : -1;
}

// One block does the whole search. The levels start as 0, and `queue` has room for all n * n cells.
__global__ void search(const unsigned char *ground, int dark, int n, int *levels, int *queue) {
    __shared__ int tail;
    if (threadIdx.x == 0) {
        queue[0] = n / 2 * n + n / 2;
        levels[queue[0]] = 1;
        tail = 1;
    }
    __syncthreads();

    for (int level = 1, begin = 0, end = 1; begin < end; level++) {
        for (int k = begin + threadIdx.x; k < end; k += blockDim.x) {
            int cell = queue[k];
            for (int side = 0; side < 4; side++) {
                int next = neighbour(ground, dark, n, cell, side);
                if (next >= 0 && atomicCAS(&levels[next], 0, level + 1) == 0)
                    queue[atomicAdd(&tail, 1)] = next;
            }
        }
        __syncthreads();
        begin = end;
        end = tail;
        __syncthreads(); // all have read the tail before it grows again
    }
}
