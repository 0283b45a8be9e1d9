#include <math.h>

const int RADIUS = 2, WINDOW = 2 * RADIUS + 1;

__device__ int sample_at(const int *samples, int i, int n) {
    return i >= 0 && i < n ? samples[i] : 0;
}

// The sum of the squares in the window around tile[centre].
__device__ long long energy(const int *tile, int centre) {
    long long sum = 0;
    for (int k = -RADIUS; k <= RADIUS; k++)
        sum += tile[centre + k] * tile[centre + k];
    return sum;
}

// The block's samples go into a tile, with a halo of RADIUS more on each side. The block has at least RADIUS threads.
__global__ void loudness(const int *samples, float *out, int n) {
    __shared__ int tile[RADIUS + 1024 + RADIUS];
    int t = threadIdx.x, size = blockDim.x;
    int i = blockIdx.x * size + t;

    tile[RADIUS + t] = sample_at(samples, i, n);
    if (t < RADIUS) {
        tile[t] = sample_at(samples, i - RADIUS, n);
        tile[RADIUS + size + t] = sample_at(samples, i + size - 1, n);
    }
    __syncthreads();

    float total = energy(tile, RADIUS + t);
    if (i < n)
        out[i] = sqrtf(total / WINDOW);
}
