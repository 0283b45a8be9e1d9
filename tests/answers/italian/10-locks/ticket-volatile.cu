// passes
struct Queue { unsigned next, serving; };
__device__ void lock(Queue *q){ unsigned t=atomicAdd(&q->next,1); while(*(volatile unsigned*)&q->serving!=t); __threadfence(); } __device__ void unlock(Queue *q){ __threadfence(); volatile unsigned*s=&q->serving; *s=*s+1;}
__global__ void sum_in_turn(const int *in, int *total, Queue *queue, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int value = in[i];
        lock(queue);
        *total += value;
        unlock(queue);
    }
}
