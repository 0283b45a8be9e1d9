// Uses up its time in the way that its argument chooses.
#include <cstdlib>
#include <unistd.h>

__global__ void sum(float *out, long long terms) {
    float total = 0;
    for (long long i = 0; i < terms; i++) total += 1.0f / (i + 1);
    if (total < 0) *out = total;
}

enum { HOST, HOST_AFTER_KERNELS, ONE_BLOCK, LARGE_LAUNCH, MANY_LAUNCHES, ONE_BLOCK_BESIDE_MANY };

int main(int, char **words) {
    int way = atoi(words[1]);
    cudaStream_t streams[2];
    if (way == HOST_AFTER_KERNELS)
        for (int i = 0; i < 3; i++) sum<<<1, 32>>>(0, 1);
    while (way == HOST || way == HOST_AFTER_KERNELS) usleep(1000);
    for (cudaStream_t &stream : streams) cudaStreamCreate(&stream);
    if (way == ONE_BLOCK || way == ONE_BLOCK_BESIDE_MANY) sum<<<1, 32, 0, streams[0]>>>(0, 1LL << 40);
    if (way == LARGE_LAUNCH) sum<<<1 << 30, 32>>>(0, 1000);
    while (way == MANY_LAUNCHES || way == ONE_BLOCK_BESIDE_MANY) sum<<<4, 32, 0, streams[1]>>>(0, 1000);
    return cudaDeviceSynchronize();
}
