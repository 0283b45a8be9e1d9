// Breadth-first search in a maze of n x n cells. A cell is a wall if its number in `ground` is below `dark`. Its level
// is 0 until it is reached. The middle cell has level 1, and each launch finds the cells of one more level.

// The neighbour on one of the four sides, or -1 if that is a wall or outside.
__device__ int neighbour(const unsigned char *ground, int dark, int n, int cell, int side) {
    int x = cell % n + (side == 0) - (side == 1), y = cell / n + (side == 2) - (side == 3);
    return x >= 0 && x < n && y >= 0 && y < n && ground[y * n + x] >= dark ? y * n + x : -1;
}

// sizes[level] is the length of that level's queue.
__global__ void start(int *levels, int *queue, int *sizes, int n) {
    int middle = n / 2 * n + n / 2;
    levels[middle] = 1;
    queue[0] = middle;
    sizes[1] = 1;
}

// A thread for every cell. Two may find the same neighbour, and then both store the same level.
__global__ void visit_all(const unsigned char *ground, int dark, int n, int *levels, int level, int *more) {
    int cell = blockIdx.x * blockDim.x + threadIdx.x;
    if (cell >= n * n || levels[cell] != level)
        return;
    for (int side = 0; side < 4; side++) {
        int next = neighbour(ground, dark, n, cell, side);
        if (next >= 0 && levels[next] == 0) {
            levels[next] = level + 1;
            *more = 1;
        }
    }
}

// A thread for each cell of the frontier. atomicCAS succeeds only once for a cell, so no cell is in a queue twice.
__global__ void visit_frontier(const unsigned char *ground, int dark, int n, int *levels, int level, const int *queue,
                               int *next_queue, int *sizes, int *more) {
    for (int k = blockIdx.x * blockDim.x + threadIdx.x; k < sizes[level]; k += gridDim.x * blockDim.x)
        for (int side = 0; side < 4; side++) {
            int next = neighbour(ground, dark, n, queue[k], side);
            if (next >= 0 && atomicCAS(&levels[next], 0, level + 1) == 0) {
                next_queue[atomicAdd(&sizes[level + 1], 1)] = next;
                *more = 1;
            }
        }
}

const int ROOM = 1024;

// A block collects its new cells in shared memory, and then reserves room for all of them with one atomic.
__global__ void visit_privately(const unsigned char *ground, int dark, int n, int *levels, int level, const int *queue,
                                int *next_queue, int *sizes, int *more) {
    __shared__ int found[ROOM], count, first;
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();

    for (int k = blockIdx.x * blockDim.x + threadIdx.x; k < sizes[level]; k += gridDim.x * blockDim.x)
        for (int side = 0; side < 4; side++) {
            int next = neighbour(ground, dark, n, queue[k], side);
            if (next < 0 || atomicCAS(&levels[next], 0, level + 1) != 0)
                continue;
            int place = atomicAdd(&count, 1);
            if (place < ROOM)
                found[place] = next;
            else // the private queue is full
                next_queue[atomicAdd(&sizes[level + 1], 1)] = next;
        }
    __syncthreads();

    int kept = min(count, ROOM);
    if (threadIdx.x == 0 && kept > 0) {
        first = atomicAdd(&sizes[level + 1], kept);
        *more = 1;
    }
    __syncthreads();
    for (int k = threadIdx.x; k < kept; k += blockDim.x)
        next_queue[first + k] = found[k];
}
