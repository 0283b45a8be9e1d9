// A histogram and a sum, as two.py has them in Numba. Usage: two HISTOGRAM_LOG2 SUM_LOG2 ROUNDS
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

const int BINS = 256, THREADS = 256, MOST_BLOCKS = 1024;

__global__ void histogram(const int *values, unsigned *counts, int n) {
    __shared__ unsigned own[BINS];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[values[i]], 1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

__global__ void sum_tree(const float *values, float *total, int n) {
    __shared__ float part[THREADS];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? values[i] : 0;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride)
            part[t] += part[t + stride];
        __syncthreads();
    }
    if (t == 0)
        atomicAdd(total, part[0]);
}

// Prints the seconds of each round.
template <class In, class Out>
void measure(const char *name, void (*kernel)(const In *, Out *, int), int blocks, const std::vector<In> &data,
             const std::vector<Out> &expected, int rounds) {
    In *values;
    Out *result;
    std::vector<Out> got(expected.size());
    cudaMalloc(&values, data.size() * sizeof(In));
    cudaMalloc(&result, got.size() * sizeof(Out));
    cudaMemcpy(values, data.data(), data.size() * sizeof(In), cudaMemcpyHostToDevice);
    for (int round = 0; round < rounds; round++) {
        cudaMemset(result, 0, got.size() * sizeof(Out));
        cudaDeviceSynchronize();
        auto start = std::chrono::steady_clock::now();
        kernel<<<blocks, THREADS>>>(values, result, (int)data.size());
        cudaDeviceSynchronize();
        printf("%s %f\n", name, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        cudaMemcpy(got.data(), result, got.size() * sizeof(Out), cudaMemcpyDeviceToHost);
        if (got != expected)
            exit(1);
    }
    cudaFree(values);
    cudaFree(result);
}

int main(int, char **words) {
    int n = 1 << atoi(words[1]), rounds = atoi(words[3]);
    std::vector<int> scattered(n);
    std::vector<unsigned> counted(BINS);
    for (int i = 0; i < n; i++)
        counted[scattered[i] = i * 2654435761u >> 24]++;
    measure("histogram", histogram, std::min(n / THREADS, MOST_BLOCKS), scattered, counted, rounds);
    n = 1 << atoi(words[2]);
    std::vector<float> quarters(n);
    for (int i = 0; i < n; i++)
        quarters[i] = i % 4 == 0;
    measure("sum", sum_tree, n / THREADS, quarters, std::vector<float>{float(n / 4)}, rounds);
}
