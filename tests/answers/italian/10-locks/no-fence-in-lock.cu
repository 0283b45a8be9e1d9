// fails as technique
struct Queue {
    unsigned next, serving;
};

__device__ void lock(Queue *queue) {
    unsigned ticket = atomicAdd(&queue->next, 1);
    while (*(volatile unsigned *)&queue->serving != ticket) {
    }
}

__device__ void unlock(Queue *queue) {
    __threadfence();
    atomicAdd(&queue->serving, 1);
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
