// Times one call of NVIDIA's libraries as the lab times a variant, checks its result against the CPU's, and prints the
// microseconds. Each .cu file here is a program with a table of such calls, for bench/libraries.sh.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cublas_v2.h>
#include <random>
#include <vector>

const int REPEATS = 31, TIMES_THE_CACHE = 4, THREADS = 256;
const float ONE = 1, ZERO = 0;

inline void fail(const char *why) {
    fprintf(stderr, "libraries: %s\n", why);
    exit(1);
}

inline void must(cudaError_t status) {
    if (status != cudaSuccess)
        fail(cudaGetErrorString(status));
}

inline void must(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS)
        fail(cublasGetStatusString(status));
}

// Written so that NaN never passes.
inline void expect(double got, double wanted, double tolerance) {
    if (!(fabs(got - wanted) <= tolerance))
        fail("the library's result differs from the CPU's");
}

// Device memory that lasts as long as the process. The default bytes make floats NaN, and counts far too large.
template <class T>
inline T *allocate(size_t count, int byte = 0xff) {
    T *there;
    must(cudaMalloc(&there, count * sizeof(T)));
    must(cudaMemset(there, byte, count * sizeof(T)));
    return there;
}

template <class T>
inline std::vector<T> download(const T *there, size_t count) {
    std::vector<T> here(count);
    must(cudaMemcpy(here.data(), there, count * sizeof(T), cudaMemcpyDeviceToHost));
    return here;
}

template <class T>
struct Input {
    std::vector<T> here;
    T *there;

    template <class Distribution>
    Input(size_t count, Distribution draw) : here(count), there(allocate<T>(count)) {
        static std::mt19937 engine;
        for (T &value : here)
            value = draw(engine);
        must(cudaMemcpy(there, here.data(), count * sizeof(T), cudaMemcpyHostToDevice));
    }
};

// The numbers are 0, so the store never happens, but it keeps the load from being dropped.
__global__ void read_all(ulonglong2 *zeros) {
    ulonglong2 *at = zeros + blockIdx.x * blockDim.x + threadIdx.x, pair = *at;
    if (pair.x != pair.y)
        at->x = pair.y;
}

// After a warm-up, the median time between two events, with L2 flushed by reading.
template <class Work>
inline double median_us(Work work) {
    int cache_bytes;
    must(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0));
    size_t blocks = (size_t)TIMES_THE_CACHE * cache_bytes / (THREADS * sizeof(ulonglong2)) + 1;
    ulonglong2 *zeros = allocate<ulonglong2>(blocks * THREADS, 0);
    cudaEvent_t start, stop;
    must(cudaEventCreate(&start));
    must(cudaEventCreate(&stop));

    must(work());
    std::vector<float> milliseconds(REPEATS);
    for (float &time : milliseconds) {
        read_all<<<blocks, THREADS>>>(zeros);
        must(cudaGetLastError());
        must(cudaEventRecord(start));
        must(work());
        must(cudaEventRecord(stop));
        must(cudaEventSynchronize(stop));
        must(cudaEventElapsedTime(&time, start, stop));
    }
    std::sort(milliseconds.begin(), milliseconds.end());
    return 1e3 * milliseconds[REPEATS / 2];
}

// For CUB's calls that first say how much scratch memory they need. Allocating it is not timed.
template <class Work>
inline double median_us_with_scratch(Work work) {
    size_t bytes = 0;
    must(work(nullptr, bytes));
    char *scratch = allocate<char>(bytes);
    return median_us([&] { return work(scratch, bytes); });
}

inline cublasHandle_t open_cublas() {
    cublasHandle_t handle;
    must(cublasCreate(&handle));
    return handle;
}

inline int size_from(const char *word) {
    char *end;
    long size = strtol(word, &end, 10);
    if (*end || size < 1 || size > 1 << 30)
        fail("a size is a whole number from 1 to 2^30");
    return size;
}

struct Peer {
    const char *name;
    int size_count;
    double (*time)(const int *sizes);
};

// The command line is a peer's name and its sizes.
inline int run_peer(int argc, char **argv, std::initializer_list<Peer> peers) {
    std::vector<int> sizes;
    for (int i = 2; i < argc; i++)
        sizes.push_back(size_from(argv[i]));
    for (const Peer &peer : peers)
        if (argc == 2 + peer.size_count && !strcmp(argv[1], peer.name)) {
            printf("%.3f\n", peer.time(sizes.data()));
            return 0;
        }
    for (const Peer &peer : peers)
        fprintf(stderr, "usage: %s %s, and %d sizes\n", argv[0], peer.name, peer.size_count);
    return 2;
}
