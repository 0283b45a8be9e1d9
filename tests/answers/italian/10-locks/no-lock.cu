// fails as compile
struct Queue { unsigned next, serving; };
__device__ int junk[4096];
__global__ void sum_in_turn(const int *in, int *total, Queue *queue, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) { __threadfence(); atomicAdd(total, in[i]); for (int k = 0; k < 32; k++) { ((volatile int*)junk)[i] = k; __threadfence(); } }
}
