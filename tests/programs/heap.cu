// Device malloc and new: lists and objects that outlive the kernel that made them.
#include <cstdio>
const int N = 40;
struct Node {
    int value;
    Node *next;
};
__device__ int destroyed;
struct Rule {
    __device__ virtual int apply(int x) const {
        return x;
    }
    __device__ virtual ~Rule() {
        atomicAdd(&destroyed, 1);
    }
};
struct Scale : Rule {
    int factor;
    __device__ Scale(int f) : factor(f) {
    }
    __device__ int apply(int x) const override {
        return x * factor;
    }
};
__device__ Node *lists[N];
__device__ Rule *rules[N];
__global__ void build() {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = 0; i <= t % 5; i++) {
        Node *node = (Node *)malloc(sizeof(Node));
        *node = {t + i, lists[t]};
        lists[t] = node;
    }
    rules[t] = t % 3 ? new Scale(t) : new Rule;
}
__global__ void consume(int *sums) {
    int t = threadIdx.x, sum = 0;
    for (Node *node = lists[t]; node;) {
        Node *next = node->next;
        sum += rules[t]->apply(node->value);
        free(node);
        node = next;
    }
    delete rules[t];
    sums[t] = sum;
}
__global__ void extremes() {
    int *array = new int[100]();
    printf("zeroed %d, aligned %d, 1 GiB refused %d, destroyed %d\n", array[99] == 0, (size_t)array % 16 == 0,
           malloc(1 << 30) == nullptr, destroyed);
    delete[] array;
}
int main() {
    int host[N], *sums;
    cudaMalloc(&sums, sizeof host);
    build<<<2, N / 2>>>();
    consume<<<1, N>>>(sums);
    extremes<<<1, 1>>>();
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
    cudaMemcpy(host, sums, sizeof host, cudaMemcpyDeviceToHost);
    for (int i = 0; i < N; i++)
        printf("%6d%s", host[i], i % 10 == 9 ? "\n" : "");
}
