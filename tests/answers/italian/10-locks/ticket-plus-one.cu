// passes
struct Queue {
    unsigned next;
    volatile unsigned serving;
};

__device__ unsigned lock(Queue *queue) {
    unsigned ticket = atomicAdd(&queue->next, 1);
    while (queue->serving != ticket) {
    }
    __threadfence();
    return ticket;
}

__device__ void unlock(Queue *queue, unsigned ticket) {
    __threadfence();
    queue->serving = ticket + 1;
}

__global__ void sum_in_turn(const int *in, int *total, Queue *queue, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int value = in[i];
        unsigned ticket = lock(queue);
        *total += value;
        unlock(queue, ticket);
    }
}
