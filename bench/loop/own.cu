// The kernel of italian/01 in a program of the user's own. Its argument is the number of elements.
#include <initializer_list>
#include <stdlib.h>

#include "../../kernels/italian/01-vector-sum.cu"

int main(int argc, char **argv) {
    size_t n = strtoull(argv[argc - 1], NULL, 10), bytes = n * sizeof(float);
    float *host = (float *)malloc(bytes), *a, *b, *c;
    cudaMalloc(&a, bytes);
    cudaMalloc(&b, bytes);
    cudaMalloc(&c, bytes);
    for (float *input : {a, b}) {
        for (size_t i = 0; i < n; i++)
            host[i] = (float)drand48();
        cudaMemcpy(input, host, bytes, cudaMemcpyHostToDevice);
    }
    vector_sum<<<(n + 255) / 256, 256>>>(a, b, c, n);
    return cudaDeviceSynchronize();
}
