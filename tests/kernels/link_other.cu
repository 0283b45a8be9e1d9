// What link_main.cu declares and does not define.
#include <cstdio>

template <class T>
__device__ T calls;

template <class T>
__noinline__ __device__ T counted(T value) {
    calls<T> += 1;
    return value;
}

__device__ int primes[3] = {2, 3, 5};
__device__ int *last_prime = &primes[2];
__managed__ int managed = 41;
static __device__ int own = 20;

__device__ int from_other(int value) {
    printf("other %d\n", value);
    return counted(value) + own++;
}

__global__ void far_child(int *out, int index) {
    out[index] = 77; // far_fault
}
