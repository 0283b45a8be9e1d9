#include <stdio.h>
#include <stdlib.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

struct Square {
    __host__ __device__ int operator()(int x) const {
        return (long long)x * x % 10007;
    }
};

__global__ void square_all(int *values, int n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] = Square()(values[i]);
}

int main(int argc, char **argv) {
    if (argc != 2 && argc != 4) {
        fprintf(stderr, "usage: %s N [GRID BLOCK]\n", argv[0]);
        return 2;
    }
    int n = atoi(argv[1]);

    thrust::device_vector<int> v(n);
    thrust::sequence(v.begin(), v.end());

    if (argc == 2) {
        thrust::transform(v.begin(), v.end(), v.begin(), Square());
    } else {
        int grid = atoi(argv[2]), block = atoi(argv[3]);
        square_all<<<grid, block>>>(thrust::raw_pointer_cast(v.data()), n);
    }

    long long sum = thrust::reduce(v.begin(), v.end(), 0LL);
    printf("sum: %lld\n", sum);

    thrust::sort(v.begin(), v.end());
    int median = v[n / 2], largest = v[n - 1];
    printf("median: %d\nlargest: %d\n", median, largest);
    return 0;
}
