// Monte Carlo estimates with the device generators of curand_kernel.h.
#include <cstdio>
#include <curand_kernel.h>
const int THREADS = 64, DRAWS = 100;
struct Tally {
    unsigned first;
    int inside, within;
};
template <class State>
__global__ void seed(State *states) {
    curand_init(2024, threadIdx.x, 0, &states[threadIdx.x]);
}
template <class State>
__global__ void draw(State *states, Tally *tally) {
    State state = states[threadIdx.x];
    unsigned first = curand(&state);
    int inside = 0, within = 0;
    for (int i = 0; i < DRAWS; i++) {
        float x = curand_uniform(&state), y = curand_uniform(&state);
        inside += x * x + y * y <= 1;
        within += fabsf(curand_normal(&state)) < 1;
    }
    atomicXor(&tally->first, first);
    atomicAdd(&tally->inside, inside);
    atomicAdd(&tally->within, within);
}
template <class State>
static void estimate(const char *name) {
    State *states;
    Tally host, *tally;
    cudaMalloc(&states, THREADS * sizeof(State));
    cudaMalloc(&tally, sizeof host);
    cudaMemset(tally, 0, sizeof host);
    seed<<<1, THREADS>>>(states);
    draw<<<1, THREADS>>>(states, tally);
    cudaMemcpy(&host, tally, sizeof host, cudaMemcpyDeviceToHost);
    printf("%s: first draws %08x, pi %.3f, within one sigma %.2f\n", name, host.first,
           4.0 * host.inside / (THREADS * DRAWS), 1.0 * host.within / (THREADS * DRAWS));
    cudaFree(states);
    cudaFree(tally);
}
int main() {
    estimate<curandState>("XORWOW");
    estimate<curandStatePhilox4_32_10_t>("Philox");
    puts(cudaGetErrorName(cudaGetLastError()));
}
