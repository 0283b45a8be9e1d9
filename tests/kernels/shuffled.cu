// Values whose type a shuffle hides. Each kernel is one warp, and x[lane] is the lane's number.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define LANE threadIdx.x

__global__ void two_in_a_row(const float *x, float *y) {
    float largest = x[LANE], sum = 0.25f;
    for (int distance = 16; distance; distance /= 2) {
        float other_largest = __shfl_xor_sync(~0u, largest, distance);
        float other_sum = __shfl_xor_sync(~0u, sum, distance);
        largest = fmaxf(largest, other_largest);
        sum += other_sum;
    }
    y[LANE] = largest + sum;
}

__global__ void with_index(const float *x, float *y) {
    float largest = x[LANE];
    int where = LANE;
    for (int distance = 16; distance; distance /= 2) {
        float other = __shfl_xor_sync(~0u, largest, distance);
        int other_where = __shfl_xor_sync(~0u, where, distance);
        if (other > largest) {
            largest = other;
            where = other_where;
        }
    }
    y[where - LANE] = largest;
}

__global__ void scan(const float *x, float *y) {
    float sum = x[LANE];
    for (int distance = 1; distance < 32; distance *= 2) {
        float before = __shfl_up_sync(~0u, sum, distance);
        if (LANE >= distance)
            sum += before;
    }
    y[LANE] = sum;
}

__global__ void only_copied(const float *x, float *y) {
    y[LANE] = __shfl_xor_sync(~0u, __shfl_xor_sync(~0u, x[LANE], 1), 2);
}

__global__ void only_stored(const float *x, float *y) {
    y[LANE] = __shfl_xor_sync(~0u, 3 * x[LANE], 1);
}

__global__ void through_shared_memory(const float *x, float *y) {
    __shared__ float row[32];
    row[LANE] = x[LANE];
    __syncwarp();
    y[LANE] = __shfl_xor_sync(~0u, row[31 - LANE], 1);
}

__global__ void bits_of_a_float(const float *x, float *y) {
    y[LANE] = __shfl_xor_sync(~0u, __float_as_int(x[LANE]), 1) >> 23;
}

__global__ void doubles(const double *x, double *y) {
    double sum = x[LANE];
    for (int distance = 16; distance; distance /= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    y[LANE] = sum;
}

__global__ void copied_doubles(const double *x, double *y) {
    y[LANE] = __shfl_xor_sync(~0u, x[LANE], 1);
}

__global__ void long_integers(const long long *x, long long *y) {
    long long own = x[LANE] << 33;
    y[LANE] = own + __shfl_xor_sync(~0u, own, 1);
}

__global__ void copied_integers(const int *x, int *y) {
    y[LANE] = __shfl_xor_sync(~0u, x[LANE], 1);
}

template <typename Half>
__device__ void add_neighbour(const float *x, float *y) {
    Half own = x[LANE] / 4;
    y[LANE] = own + __shfl_xor_sync(~0u, own, 1);
}

__global__ void halves(const float *x, float *y) {
    add_neighbour<__half>(x, y);
}

__global__ void bfloats(const float *x, float *y) {
    add_neighbour<__nv_bfloat16>(x, y);
}
