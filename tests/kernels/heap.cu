// malloc, free, new and delete within kernels.
#define KERNEL extern "C" __global__ void

__device__ int thread() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

struct Node {
    Node *next;
    int value;
};

KERNEL lists(int *out) {
    Node *head = nullptr;
    for (int i = 0; i <= thread() % 7; i++)
        head = new Node{head, thread()};
    while (head) {
        Node *next = head->next;
        out[thread()] += head->value;
        delete head;
        head = next;
    }
}

KERNEL shared_by_block(int *out) {
    __shared__ int *numbers;
    if (threadIdx.x == 0)
        numbers = new int[blockDim.x];
    __syncthreads();
    numbers[blockDim.x - 1 - threadIdx.x] = blockDim.x - 1 - threadIdx.x;
    __syncthreads();
    out[thread()] = blockIdx.x * blockDim.x + numbers[threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0)
        delete[] numbers;
}

__device__ int *kept[40960];

KERNEL keep(int *out) {
    kept[thread()] = (int *)malloc(4 + thread() % 40);
    *kept[thread()] = thread();
    out[thread()] = (size_t)kept[thread()] % 16;
}

KERNEL give_back(int *out) {
    out[thread()] = *kept[thread()];
    free(kept[thread()]);
}

// The default heap has 8 MiB, and what is freed can be had again.
KERNEL limit(int *out) {
    for (int round = 0; round < 20; round++) {
        kept[0] = (int *)malloc(1 << 20);
        kept[1] = (int *)malloc(64 << 20);
        __threadfence();
        out[0] += !kept[0] || kept[1];
        free(kept[0]);
        free(kept[1]);
    }
}
