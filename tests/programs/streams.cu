// A pipeline over streams, ordered by events, with queries and host callbacks.
#include <atomic>
#include <chrono>
#include <cstdio>
static std::atomic<bool> released;
template <class Condition>
static void waitFor(Condition condition) {
    auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    while (!condition() && std::chrono::steady_clock::now() < deadline) {
    }
}
__global__ void affine(int *data, int scale, int offset) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    data[i] = data[i] * scale + offset;
}
static void CUDART_CB gate(void *) {
    waitFor([] { return released.load(); });
}
static void CUDART_CB report(cudaStream_t, cudaError_t status, void *data) {
    printf("callback: %s, sees %d\n", cudaGetErrorName(status), ((int *)data)[5]);
}
int main() {
    const int CHUNK = 256, N = 2 * CHUNK;
    int *host, *device, least, greatest;
    cudaMallocHost(&host, N * sizeof(int));
    cudaMalloc(&device, N * sizeof(int));
    for (int i = 0; i < N; i++)
        host[i] = i;
    cudaStream_t streams[2];
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaStreamCreate(&streams[0]);
    cudaStreamCreateWithPriority(&streams[1], cudaStreamNonBlocking, greatest);
    cudaEvent_t start, ready, stop;
    cudaEventCreate(&start);
    cudaEventCreateWithFlags(&ready, cudaEventDisableTiming);
    cudaEventCreate(&stop);
    cudaEventRecord(start, streams[0]);
    for (int s = 0; s < 2; s++) {
        cudaMemcpyAsync(device + s * CHUNK, host + s * CHUNK, CHUNK * sizeof(int), cudaMemcpyHostToDevice, streams[s]);
        affine<<<CHUNK / 64, 64, 0, streams[s]>>>(device + s * CHUNK, 2, s);
    }
    cudaDeviceSynchronize();

    cudaLaunchHostFunc(streams[0], gate, nullptr);
    affine<<<N / 64, 64, 0, streams[0]>>>(device, 1, 7);
    cudaEventRecord(ready, streams[0]);
    cudaStreamWaitEvent(streams[1], ready);
    affine<<<N / 64, 64, 0, streams[1]>>>(device, 10, 0);
    cudaMemcpyAsync(host, device, N * sizeof(int), cudaMemcpyDeviceToHost, streams[1]);
    cudaStreamAddCallback(streams[1], report, host, 0);
    cudaEventRecord(stop, streams[1]);
    printf("held event: %s\n", cudaGetErrorName(cudaEventQuery(ready)));
    printf("held stream: %s, host still sees %d\n", cudaGetErrorName(cudaStreamQuery(streams[1])), host[5]);
    released = true;
    waitFor([&] { return cudaEventQuery(stop) != cudaErrorNotReady; });
    cudaEventSynchronize(stop);
    float ms = -1;
    cudaEventElapsedTime(&ms, start, stop);
    printf("finished: %s, time passed %d, last %d\n", cudaGetErrorName(cudaStreamQuery(streams[1])), ms > 0,
           host[N - 1]);

    int *scratch;
    cudaMallocAsync(&scratch, 64 * sizeof(int), streams[0]);
    cudaMemsetAsync(scratch, 1, 64 * sizeof(int), streams[0]);
    cudaMemcpyAsync(host, scratch, sizeof(int), cudaMemcpyDeviceToHost, streams[0]);
    cudaFreeAsync(scratch, streams[0]);
    cudaStreamSynchronize(streams[0]);
    printf("scratch %08x\n", host[0]);
    for (cudaStream_t stream : streams)
        cudaStreamDestroy(stream);
    for (cudaEvent_t event : {start, ready, stop})
        cudaEventDestroy(event);
    puts(cudaGetErrorName(cudaGetLastError()));
}
