// One time step of heat flow in a cube of n x n x n cells. Cell (x, y, z) is element (z * n + y) * n + x. No heat
// leaves the cube: beyond a face, a cell is its own neighbour.

const int DEPTH = 16; // the planes that one thread computes

__device__ float updated(float here, float west, float east, float north, float south, float below, float above) {
    return here + (west + east + north + south + below + above - 6 * here) / 8;
}

// A thread for each cell: seven loads for one store.
__global__ void step_naive(const float *in, float *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
    if (x >= n || y >= n)
        return;
    int plane = n * n, i = z * plane + y * n + x;
    out[i] = updated(in[i], in[x > 0 ? i - 1 : i], in[x < n - 1 ? i + 1 : i], in[y > 0 ? i - n : i],
                     in[y < n - 1 ? i + n : i], in[z > 0 ? i - plane : i], in[z < n - 1 ? i + plane : i]);
}

// A thread goes up a column. In each step `here` becomes `below` and `above` becomes `here`, so five loads are enough.
__global__ void step_registers(const float *in, float *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    int first = blockIdx.z * DEPTH, plane = n * n, i = first * plane + y * n + x;
    float below = in[first > 0 ? i - plane : i], here = in[i];
    for (int z = first; z < min(first + DEPTH, n); z++, i += plane) {
        float above = z < n - 1 ? in[i + plane] : here;
        out[i] = updated(here, x > 0 ? in[i - 1] : here, x < n - 1 ? in[i + 1] : here, y > 0 ? in[i - n] : here,
                         y < n - 1 ? in[i + n] : here, below, above);
        below = here;
        here = above;
    }
}

// The other four neighbours are in the registers of neighbouring threads, which pass them through shared memory. Only
// the threads at the block's edge load one from global memory.
__global__ void step_shared(const float *in, float *out, int n) {
    extern __shared__ float tile[];
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int first = blockIdx.z * DEPTH, plane = n * n, i = first * plane + y * n + x;
    int width = blockDim.x, t = threadIdx.y * width + threadIdx.x;
    bool inside = x < n && y < n; // the other threads must not return, because of the barriers
    // Which neighbours belong to this block.
    bool has_west = threadIdx.x > 0, has_east = threadIdx.x < width - 1 && x < n - 1;
    bool has_north = threadIdx.y > 0, has_south = threadIdx.y < blockDim.y - 1 && y < n - 1;
    float below = inside ? in[first > 0 ? i - plane : i] : 0, here = inside ? in[i] : 0;
    for (int z = first; z < min(first + DEPTH, n); z++, i += plane) {
        float above = inside && z < n - 1 ? in[i + plane] : here;
        // The halo is loaded before the barrier, so that all loads of this plane are in flight together.
        float west = inside && !has_west && x > 0 ? in[i - 1] : here;
        float east = inside && !has_east && x < n - 1 ? in[i + 1] : here;
        float north = inside && !has_north && y > 0 ? in[i - n] : here;
        float south = inside && !has_south && y < n - 1 ? in[i + n] : here;
        tile[t] = here;
        __syncthreads();
        if (inside)
            out[i] = updated(here, has_west ? tile[t - 1] : west, has_east ? tile[t + 1] : east,
                             has_north ? tile[t - width] : north, has_south ? tile[t + width] : south, below, above);
        __syncthreads(); // all have read this plane before the next replaces it
        below = here;
        here = above;
    }
}

// The start: a hot rod along y in a cold cube, with a little noise.
__global__ void heat_rod(const float *noise, float *heat, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int x = i % n - n / 2, z = i / n / n - n / 2;
    if (i < n * n * n)
        heat[i] = noise[i] + (16 * (x * x + z * z) < n * n ? 100 : 0);
}
