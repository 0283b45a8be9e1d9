// The last-error rules, sticky faults, and what the Runtime API answers to pointers of the wrong kind.
#include <atomic>
#include <cassert>
#include <chrono>
#include <cstdio>
#include <cstdlib>
__device__ int symbol[4];
__global__ void touch(int *p) {
    if (p)
        *p = 1;
}
__global__ void insist(int value) {
    assert(value == 1);
}
static std::atomic<bool> released;
static void CUDART_CB gate(void *) {
    auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    while (!released && std::chrono::steady_clock::now() < deadline) {
    }
}
static void show(const char *what, cudaError_t e) {
    printf("%s: %s, last error %s\n", what, cudaGetErrorName(e), cudaGetErrorName(cudaGetLastError()));
}
static void history(const char *what, cudaError_t e) {
    cudaError_t peek = cudaPeekAtLastError(), first = cudaGetLastError(), second = cudaGetLastError();
    printf("%s: %s, peek %s, get %s, get again %s\n", what, cudaGetErrorName(e), cudaGetErrorName(peek),
           cudaGetErrorName(first), cudaGetErrorName(second));
}
#define SHOW(...) show(#__VA_ARGS__, __VA_ARGS__)
#define LAUNCH(what, ...)                                                                                              \
    do {                                                                                                               \
        __VA_ARGS__;                                                                                                   \
        show(what, cudaPeekAtLastError());                                                                             \
    } while (0)
int main() {
    int *device, *pinned, host[64] = {}, n, *heap = (int *)aligned_alloc(4096, 4096),
                          *registered = (int *)aligned_alloc(4096, 4096);
    void *p;
    float ms;
    const char *limits[] = {"stack", "printf buffer", "heap"};
    for (int i = 0; i < 3; i++) {
        size_t value = 0;
        cudaDeviceGetLimit(&value, (cudaLimit)i);
        printf("default %s: %zu\n", limits[i], value);
    }
    cudaMalloc(&device, 256);
    cudaMallocHost(&pinned, 256);
    history("ordinary error", cudaSetDevice(-1));
    cudaSetDevice(-1);
    history("success after an error", cudaMemset(device, 0, 256));
    cudaSetDevice(-1);
    history("second error", cudaFree(host));

    cudaStream_t stream;
    cudaEvent_t start, stop, untimed;
    cudaStreamCreate(&stream);
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    show("query, never recorded", cudaEventQuery(start));
    cudaEventRecord(start, stream);
    cudaEventRecord(untimed, stream);
    cudaLaunchHostFunc(stream, gate, nullptr);
    cudaEventRecord(stop, stream);
    history("busy stream", cudaStreamQuery(stream));
    history("pending event", cudaEventQuery(stop));
    history("elapsed time, pending", cudaEventElapsedTime(&ms, start, stop));
    released = true;
    cudaStreamSynchronize(stream);
    SHOW(cudaEventElapsedTime(&ms, start, untimed));

    struct {
        const char *name;
        int *at;
    } places[] = {
        {"pageable", host}, {"pinned", pinned}, {"device", device}, {"registered", registered}, {"null", nullptr}};
    const char *kinds[] = {"HostToHost", "HostToDevice", "DeviceToHost", "DeviceToDevice"};
    for (int from = 0; from < 3; from++)
        for (int to = 0; to < 3; to++)
            for (int kind = 0; kind < 4; kind++) {
                char what[80];
                snprintf(what, sizeof what, "%s to %s as %s", places[from].name, places[to].name, kinds[kind]);
                show(what, cudaMemcpy(places[to].at + 16, places[from].at, 16, (cudaMemcpyKind)kind));
            }
    SHOW(cudaMemcpy(device, host, 16, (cudaMemcpyKind)7));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemset(pinned, 0, 16));
    SHOW(cudaMemcpyToSymbol(symbol, host, 20));
    SHOW(cudaMemcpyFromSymbol(host, symbol, 8, 12));
    SHOW(cudaMemcpyToSymbol(host, host, 4));
    SHOW(cudaMemcpyToSymbol(symbol, host, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaFree(device + 1));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(device));
    SHOW(cudaFreeHost(heap));
    SHOW(cudaFreeHost(nullptr));
    SHOW(cudaHostRegister(registered, 4096, 0));
    SHOW(cudaHostRegister(registered, 4096, 0));
    SHOW(cudaHostUnregister(heap));
    for (auto place : places) {
        cudaPointerAttributes a = {};
        cudaError_t e = cudaPointerGetAttributes(&a, place.at);
        printf("attributes of %s: %s, type %d, device %d, device pointer %d, host pointer %d\n", place.name,
               cudaGetErrorName(e), a.type, a.device, a.devicePointer != nullptr, a.hostPointer != nullptr);
    }
    LAUNCH("64 KiB shared", touch<<<1, 1, 65536>>>(device));
    SHOW(cudaFuncSetAttribute(touch, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536));
    LAUNCH("64 KiB shared, allowed", touch<<<1, 1, 65536>>>(device));
    LAUNCH("one byte more", touch<<<1, 1, 65537>>>(device));
    SHOW(cudaFuncSetAttribute(touch, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));

    insist<<<1, 1>>>(0);
    history("failed assert", cudaDeviceSynchronize());
    cudaDeviceProp properties;
    SHOW(cudaGetDeviceCount(&n));
    SHOW(cudaGetDevice(&n));
    SHOW(cudaGetDeviceProperties(&properties, 0));
    SHOW(cudaSetDevice(0));
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaMemcpy(host, device, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaFree(device));
    SHOW(cudaFreeHost(pinned));
    LAUNCH("launch after the fault", touch<<<1, 1>>>(nullptr));
    SHOW(cudaDeviceReset());
    SHOW(cudaMalloc(&p, 16));
    LAUNCH("launch after the reset", touch<<<1, 1>>>(nullptr));
    SHOW(cudaDeviceSynchronize());
}
