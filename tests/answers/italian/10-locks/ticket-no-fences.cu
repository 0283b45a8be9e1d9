// fails as race
struct Queue {
    unsigned next;
    volatile unsigned serving;
};

__device__ void lock(Queue *queue) {
    unsigned ticket = atomicAdd(&queue->next, 1);
    while (queue->serving != ticket) {
    }
}

__device__ void unlock(Queue *queue) {
    queue->serving++;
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
