// fails as technique
struct Queue { unsigned next, serving; };
__device__ void lock(Queue *q){ while(atomicExch(&q->next,1)); __threadfence(); } __device__ void unlock(Queue *q){ __threadfence(); atomicExch(&q->next,0);}
__global__ void sum_in_turn(const int *in, int *total, Queue *queue, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int value = in[i];
        lock(queue);
        *total += value;
        unlock(queue);
    }
}
