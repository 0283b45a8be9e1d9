// Kernels for -rdc=true, linked with link_other.cu. Each takes 8 zeroed ints.
#include <cstdio>

#define KERNEL extern "C" __global__ void

template <class T>
__device__ T calls;

template <class T>
__noinline__ __device__ T counted(T value) {
    calls<T> += 1;
    return value;
}

extern __device__ int primes[3], *last_prime;
static __device__ int own = 10;
__device__ int from_other(int value);
__global__ void far_child(int *out, int index);

KERNEL linked(int *out) {
    printf("main\n");
    out[0] = from_other(counted(1));
    out[1] = own++;
    out[2] = calls<int>;
    out[3] = primes[1] + *last_prime;
    far_child<<<1, 1>>>(out, 4);
}

// out[0] counts the notes after it.
__global__ void note(int *out, int value) {
    out[++out[0]] = value;
    if (value == 1) {
        note<<<1, 1, 0, cudaStreamTailLaunch>>>(out, 3);
        note<<<1, 1>>>(out, 2);
    }
}

KERNEL order(int *out) {
    cudaStream_t stream;
    cudaEvent_t event;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    note<<<1, 1, 0, cudaStreamTailLaunch>>>(out, 6);
    note<<<1, 1>>>(out, 1);
    cudaEventRecord(event, 0);
    cudaStreamWaitEvent(stream, event, 0);
    note<<<1, 1, 0, stream>>>(out, 4);
    note<<<1, 1, 0, cudaStreamFireAndForget>>>(out, 5);
    out[7] = cudaEventDestroy(event) + cudaStreamDestroy(stream) + cudaGetLastError();
}

struct Mixed {
    char small;
    double large;
};

__global__ void measure(char first, Mixed mixed, int *out) {
    extern __shared__ int staged[];
    staged[threadIdx.z] = 1;
    atomicAdd(out, 1);
    out[1] = first + mixed.small + mixed.large;
    out[2] = gridDim.z * 10 + blockDim.z;
}

KERNEL shapes(int *out) {
    measure<<<dim3(2, 1, 3), dim3(4, 2, 5), 5 * sizeof(int)>>>(1, Mixed{20, 300.0}, out);
}

__global__ void descend(int *out, int left) {
    out[0]++;
    if (left > 1)
        descend<<<1, 1>>>(out, left - 1);
}

KERNEL deep(int *out) {
    descend<<<1, 1>>>(out, 50000);
}

__global__ void count(int *out) {
    atomicAdd(out, 1);
}

KERNEL wide(int *out) {
    count<<<2, 3>>>(out);
}

KERNEL by_hand(int *out) {
    int **buffer = (int **)cudaGetParameterBuffer(8, 8);
    *buffer = out;
    out[1] = cudaLaunchDevice((void *)count, buffer, dim3(3), dim3(5), 0, 0);
}

// An error belongs to its thread, and not to one that later takes its place.
KERNEL refused(int *out) {
    atomicAdd(&out[0], cudaPeekAtLastError());
    count<<<1, 1025>>>(out);
    out[1] = cudaPeekAtLastError();
    out[2] = cudaGetLastError();
    out[3] = cudaGetLastError();
    count<<<0, 1>>>(out);
    if (blockIdx.x == 0)
        printf("%s: %s\n", cudaGetErrorName(cudaPeekAtLastError()), cudaGetErrorString(cudaPeekAtLastError()));
}

__global__ void release(void *memory) {
    cudaFree(memory);
}

KERNEL transfers(int *out) {
    int *numbers, *too_many;
    out[0] = cudaMalloc(&numbers, 8);
    out[1] = cudaMalloc(&too_many, 9 << 20);
    numbers[0] = 12;
    cudaMemsetAsync(numbers + 1, 1, 2);
    cudaMemcpyAsync(out + 2, numbers, 8, cudaMemcpyDeviceToDevice);
    cudaMemset2DAsync(out + 4, 8, 7, 1, 2);
    release<<<1, 1>>>(numbers);
}

KERNEL questions(int *out) {
    cudaFuncAttributes attributes;
    cudaGetDeviceCount(&out[0]);
    cudaGetDevice(&out[1]);
    cudaDeviceGetAttribute(&out[2], cudaDevAttrWarpSize, 0);
    cudaDeviceGetAttribute(&out[3], cudaDevAttrMultiProcessorCount, 0);
    cudaFuncGetAttributes(&attributes, count);
    out[4] = attributes.ptxVersion;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&out[5], count, 256, 0);
}

KERNEL jump_table(int *out) {
    asm("{ .reg .pred skips; setp.eq.u32 skips, %1, 3; mov.u32 %0, 40;\n"
        "table: .branchtargets first, second, third;\n"
        "@!skips brx.idx %1, table; bra done;\n"
        "third: mov.u32 %0, 30; bra done;\n"
        "first: mov.u32 %0, 10; bra done;\n"
        "second: mov.u32 %0, 20;\n"
        "done: }"
        : "=r"(out[threadIdx.x])
        : "r"(threadIdx.x));
}

// The heap is as full as it can be when eight of these are out.
KERNEL heap_runs_out(int *out) {
    void *volatile blocks[10];
    for (int i = 0; i < 10; i++)
        out[0] += (blocks[i] = malloc(1 << 20)) != nullptr;
    for (int i = 0; i < 10; i++)
        free(blocks[i]);
}

// Mistakes. The pointer is volatile so that the compiler leaves them in.
__device__ int *volatile pointer;

KERNEL past_block(int *) {
    pointer = new int[3];
    pointer[3] = 1; // past_block
}

KERNEL after_free(int *out) {
    pointer = new int;
    for (int i = 0; i < out[0] + 2; i++) {
        out[1] += *pointer; // after_free
        delete pointer;
        *(int *volatile *)&out[2] = new int;
    }
}

KERNEL freed_twice(int *) {
    pointer = (int *)malloc(4);
    free(pointer);
    free(pointer); // freed_twice
}

KERNEL freed_inside(int *) {
    pointer = (int *)malloc(16);
    free(pointer + 2); // freed_inside
}

KERNEL freed_foreign(int *out) {
    free(out); // freed_foreign
}

KERNEL far_fault(int *out) {
    far_child<<<1, 1>>>(out, 8);
    count<<<1, 1>>>(out);
}

KERNEL stray_fill(int *out) {
    cudaMemsetAsync(out, 0, 100); // stray_fill
}

KERNEL unknown_call(int *out) {
    cudaRuntimeGetVersion(out); // unknown_call
}
