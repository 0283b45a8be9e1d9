// fails as race
struct Queue {
    unsigned next;
    unsigned serving;
};

__device__ void lock(Queue *queue) {
}

__device__ void unlock(Queue *queue) {
}

__global__ void sum_in_turn(const int *in, int *total, Queue *queue, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int value = in[i];
        atomicAdd(total, value);
    }
}
