// Small benchmarks that print a device profile, in the form of assets/profiles. bench/calibrate.sh runs them.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

const size_t BIG = 1 << 30, COPY = 64 << 20;
__device__ size_t gid() { return (size_t)blockIdx.x * blockDim.x + threadIdx.x; }
__device__ size_t threads() { return (size_t)gridDim.x * blockDim.x; }

__global__ void empty() {}
__global__ void copy(const float4 *in, float4 *out) { out[gid()] = in[gid()]; }
__global__ void read_past_l1(const float4 *in, float *out, size_t count, int rounds) {
    float sum = 0;
    for (int round = 0; round < rounds; round++)
        for (size_t i = gid(); i < count; i += threads()) {
            float4 v = __ldcg(in + i);
            sum += v.x + v.y + v.z + v.w;
        }
    if (sum == 1) *out = sum;
}
__global__ void scatter(float *out, unsigned mask) { out[gid() * 2654435761u & mask] = 1; }
__global__ void add_at(unsigned *out, unsigned mask) { atomicAdd(&out[gid() * 2654435761u & mask], 1); }
__global__ void chase(const unsigned *next, int steps, long long *result) {
    unsigned at = 0;
    long long start = clock64();
    for (int i = 0; i < steps; i++) at = next[at];
    result[1] = at;
    result[0] = clock64() - start;
}
template <class Real> __global__ void multiply_add(Real *out, Real a, int steps) {
    Real x[4] = {a, a + 1, a + 2, (Real)threadIdx.x};
#pragma unroll 32
    for (int i = 0; i < steps; i++)
        for (Real &v : x) v = v * a + a;
    out[gid()] = x[0] + x[1] + x[2] + x[3];
}

static double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

template <class Work> static double device_us(Work work) {
    static cudaEvent_t start, stop;
    if (!start) cudaEventCreate(&start), cudaEventCreate(&stop);
    std::vector<double> times;
    for (int i = 0; i < 11; i++) {
        float ms;
        // The device is kept busy meanwhile, so that it never waits for the host.
        empty<<<1 << 20, 1>>>();
        cudaEventRecord(start), work(), cudaEventRecord(stop), cudaEventSynchronize(stop);
        cudaEventElapsedTime(&ms, start, stop);
        times.push_back(ms * 1e3);
    }
    return median(times);
}

template <class Work> static double host_us(Work work) {
    std::vector<double> times;
    for (int i = 0; i < 21; i++) {
        cudaDeviceSynchronize();
        auto start = std::chrono::steady_clock::now();
        work();
        times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
    }
    return median(times);
}

static int attribute(cudaDeviceAttr which) {
    int value = 0;
    cudaDeviceGetAttribute(&value, which, 0);
    return value;
}

// The cycles of one step through a ring of cache lines in random order, after `between` has run.
template <class Work> static double latency(unsigned *ring, size_t lines, int steps, Work between) {
    std::vector<unsigned> order(lines), next(lines * 32);
    for (size_t i = 0; i < lines; i++) order[i] = i * 32;
    std::shuffle(order.begin(), order.end(), std::mt19937(1));
    for (size_t i = 0; i < lines; i++) next[order[i]] = order[(i + 1) % lines];
    cudaMemcpy(ring, next.data(), lines * 128, cudaMemcpyDefault);
    long long *result, cycles;
    cudaMalloc(&result, 16);
    between();
    chase<<<1, 1>>>(ring, steps, result);
    cudaMemcpy(&cycles, result, 8, cudaMemcpyDeviceToHost);
    return (double)cycles / steps;
}

static void print_facts() {
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    printf("name: %s\nmajor: %d\nminor: %d\nmultiprocessors: %d\n", p.name, p.major, p.minor, p.multiProcessorCount);
    printf("threads_per_multiprocessor: %d\n", p.maxThreadsPerMultiProcessor);
    printf("blocks_per_multiprocessor: %d\n", p.maxBlocksPerMultiProcessor);
    printf("shared_kib_per_multiprocessor: %zu\n", p.sharedMemPerMultiprocessor >> 10);
    printf("memory_mib: %zu\nl2_cache_mib: %d\n", p.totalGlobalMem >> 20, p.l2CacheSize >> 20);
    printf("clock_mhz: %d\n", attribute(cudaDevAttrClockRate) / 1000);
    printf("memory_clock_mhz: %d\n", attribute(cudaDevAttrMemoryClockRate) / 1000);
    printf("memory_bus_bits: %d\ncopy_engines: %d\n", p.memoryBusWidth, p.asyncEngineCount);
    printf("ecc: %s\n", p.ECCEnabled ? "true" : "false");
}

static void print_kernel_speeds(char *a, char *b) {
    int sms = attribute(cudaDevAttrMultiProcessorCount), many = 1 << 24;
    double mhz = attribute(cudaDevAttrClockRate) / 1e3;
    printf("block_start_ns: %.3f\n", device_us([&] { empty<<<many, 1>>>(); }) * 1e3 / many);
    printf("dram_gbs: %.0f\n", 2e-3 * BIG / device_us([&] { copy<<<BIG / 4096, 256>>>((float4 *)a, (float4 *)b); }));
    size_t cached = attribute(cudaDevAttrL2CacheSize) / 4;
    auto read = [&](void *from, size_t bytes, int rounds) {
        read_past_l1<<<sms * 8, 256>>>((float4 *)from, (float *)b, bytes / 16, rounds);
    };
    printf("l2_gbs: %.0f\n", 64e-3 * cached / device_us([&] { read(a, cached, 64); }));
    printf("l2_stores_per_ns: %.1f\n", many / 1e3 / device_us([&] { scatter<<<many / 256, 256>>>((float *)b, 0x7ffff); }));
    printf("l2_atomics_per_ns: %.1f\n", many / 1e3 / device_us([&] { add_at<<<many / 256, 256>>>((unsigned *)b, 0x7ffff); }));
    printf("same_address_ns: %.3f\n", 1e3 / many * device_us([&] { add_at<<<many / 256, 256>>>((unsigned *)b, 0); }));
    printf("l1_latency_cycles: %.0f\n", latency((unsigned *)a, 64, 1 << 17, [] {}));
    printf("l2_latency_cycles: %.0f\n", latency((unsigned *)a, 1 << 14, 1 << 18, [] {}));
    printf("dram_latency_cycles: %.0f\n", latency((unsigned *)a, 1 << 18, 1 << 13, [&] { read(b, BIG, 1); }));
    double operations = 8 * 256 * 4.0 * 16384 / mhz;
    printf("fp32_lanes: %.0f\n", operations / device_us([&] { multiply_add<<<sms * 8, 256>>>((float *)b, .5f, 16384); }));
    printf("fp64_lanes: %.0f\n", operations / device_us([&] { multiply_add<<<sms * 8, 256>>>((double *)b, .5, 16384); }));
    char *mapped;
    cudaHostAlloc(&mapped, COPY, cudaHostAllocMapped);
    printf("mapped_gbs: %.1f\n", 1e-3 * COPY / device_us([&] { read(mapped, COPY, 1); }));
    printf("link_latency_cycles: %.0f\n", latency((unsigned *)mapped, 1 << 13, 1 << 11, [&] { read(b, BIG, 1); }));
}

static void print_stream_speeds(char *a) {
    char *pageable = (char *)memset(malloc(COPY), 1, COPY), *pinned;
    cudaMallocHost(&pinned, COPY);
    auto launches = [] { for (int i = 0; i < 100; i++) empty<<<1, 1>>>(); };
    auto copies = [&] { for (int i = 0; i < 100; i++) cudaMemcpyAsync(a, pinned, 4, cudaMemcpyDefault); };
    auto fills = [&] { for (int i = 0; i < 100; i++) cudaMemsetAsync(a, 0, 1024); };
    printf("launch_period_us: %.2f\n", device_us(launches) / 100);
    printf("event_us: %.2f\n", device_us([] {}));
    printf("fill_us: %.2f\n", device_us(fills) / 100);
    printf("copy_us: %.2f\n", device_us(copies) / 100);
    printf("host_launch_us: %.2f\n", host_us(launches) / 100);
    printf("host_copy_us: %.2f\n", host_us(copies) / 100);
    printf("host_round_trip_us: %.2f\n", host_us([] { empty<<<1, 1>>>(), cudaDeviceSynchronize(); }));
    auto rate = [](void *to, void *from) {
        return 1e-3 * COPY / host_us([&] { cudaMemcpy(to, from, COPY, cudaMemcpyDefault), cudaDeviceSynchronize(); });
    };
    printf("pinned_to_device_gbs: %.1f\npinned_to_host_gbs: %.1f\n", rate(a, pinned), rate(pinned, a));
    printf("pageable_to_device_gbs: %.1f\npageable_to_host_gbs: %.1f\n", rate(a, pageable), rate(pageable, a));
}

int main(int argc, char **) {
    if (argc > 1) { // for the profiler, which alone can time a kernel without its launch
        for (int i = 0; i < 9; i++) empty<<<1, 1>>>();
        return cudaDeviceSynchronize();
    }
    char *a, *b;
    cudaMalloc(&a, BIG), cudaMalloc(&b, BIG);
    cudaMemset(a, 0x3c, BIG), cudaMemset(b, 0x3c, BIG);
    print_facts();
    print_kernel_speeds(a, b);
    print_stream_speeds(a);
    cudaError_t status = cudaDeviceSynchronize();
    if (status) fprintf(stderr, "%s\n", cudaGetErrorString(status));
    return status != cudaSuccess;
}
