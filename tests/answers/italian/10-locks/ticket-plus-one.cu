// passes
struct Queue {
    unsigned next;
    volatile unsigned serving;
};

__shared__ unsigned tickets[1024];

__device__ void lock(Queue *queue) {
    unsigned ticket = tickets[threadIdx.x] = atomicAdd(&queue->next, 1);
    while (queue->serving != ticket) {
    }
    __threadfence();
}

__device__ void unlock(Queue *queue) {
    __threadfence();
    queue->serving = tickets[threadIdx.x] + 1;
}

__global__ void sum_in_turn(const int *in, int *total, Queue *queue, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int value = in[i];
        lock(queue);
        *total += value;
        unlock(queue);
    }
}
