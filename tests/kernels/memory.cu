// Kernels for test_sim_memory.c.
#define KERNEL(name) extern "C" __global__ void name(int *out)
#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))

KERNEL(scattered) {
    out[I * 7 % 200] = I;
}

KERNEL(static_shared) {
    __shared__ signed char bytes[67];
    __shared__ double reals[64];
    __shared__ short tile[8][9];
    bytes[T] = -T;
    reals[T] = I * 0.5;
    tile[T / 8][T % 8] = -100 * T;
    __syncthreads();
    out[I] = bytes[63 - T] + 2 * reals[T ^ 1] + tile[T % 8][T / 8];
}

extern __shared__ double dynamic_reals[];
extern __shared__ int dynamic_words[];

// The two dynamic arrays are the same memory, and the static one is apart from it.
KERNEL(dynamic_shared) {
    __shared__ char bytes[65];
    bytes[T] = T;
    dynamic_reals[T] = I;
    dynamic_words[128 + T] = 1000 * T;
    __syncthreads();
    out[I] = bytes[63 - T] + dynamic_reals[T ^ 1] + reinterpret_cast<int *>(dynamic_reals + 64)[T ^ 2];
}

struct Entry {
    char tag;
    short scale;
    double weight;
};

__constant__ int primes[6] = {2, 3, 5, 7, 11};
__constant__ Entry entries[2] = {{'a', -3, 0.5}, {'b', 4, -1.5}};

KERNEL(constants) {
    const Entry &entry = entries[I % 2];
    out[I] = primes[I % 6] + entry.tag + entry.scale * entry.weight * 1000;
}

__device__ float halves[4] = {0.5f, 1.5f, 2.5f, -3.5f};
__device__ float *last_half = &halves[3];
__device__ const char *words[] = {"one", "three"};
__device__ int zeroed[128];

KERNEL(device_variables) {
    static int counts[128];
    counts[I] += zeroed[I] + I;
    out[I] = counts[I] + 2 * halves[I % 4] + 2 * *last_half + words[I % 2][I % 3];
}

__device__ __noinline__ int exchange(int *pointer, int value) {
    int old = *pointer;
    *pointer = value;
    return old;
}

// One instruction whose lanes point into three spaces.
KERNEL(generic_pointers) {
    __shared__ int shared[64];
    int local[2] = {300, 300};
    out[I] = 100;
    shared[T] = 200;
    int *pointer = T % 3 == 0 ? &out[I] : T % 3 == 1 ? &shared[T] : &local[T % 2];
    int old = exchange(pointer, T);
    out[I] = old + *pointer + 1000 * __isGlobal(pointer) + 2000 * __isShared(pointer) + 3000 * __isLocal(pointer);
}

__device__ __noinline__ int look_up(const int *table, int index) {
    return table[index] + 100 * __isConstant(table);
}

KERNEL(generic_constants) {
    out[I] = look_up(I % 2 ? primes : zeroed, I % 5);
}

template <typename Vector>
__device__ void reverse_vectors(int *out) {
    __shared__ Vector staged[256 * sizeof(int) / sizeof(Vector)];
    constexpr int count = sizeof staged / sizeof *staged;
    Vector *vectors = reinterpret_cast<Vector *>(out);
    for (int byte = T; byte < 1024; byte += blockDim.x)
        reinterpret_cast<unsigned char *>(out)[byte] = byte % 251;
    __syncthreads();
    for (int i = T; i < count; i += blockDim.x)
        staged[i] = vectors[i];
    __syncthreads();
    for (int i = T; i < count; i += blockDim.x)
        vectors[i] = staged[count - 1 - i];
}

#define REVERSE(Vector)                                                                                                \
    KERNEL(reverse_##Vector) {                                                                                         \
        reverse_vectors<Vector>(out);                                                                                  \
    }
REVERSE(char2)
REVERSE(uchar4)
REVERSE(short2)
REVERSE(short4)
REVERSE(int2)
REVERSE(float4)
REVERSE(double2)

KERNEL(cache_hints) {
    __stcg(&out[I], I);
    __stwt(&out[I], __ldcg(&out[I]) + __ldcs(&out[I]) + __ldcv(&out[I]) + __ldg(&halves[I % 4]) * 2);
}

struct Shape {
    virtual __device__ int corners() const = 0;
};
struct Triangle : Shape {
    __device__ int corners() const override {
        return 3;
    }
};
struct Polygon : Shape {
    int sides;
    __device__ int corners() const override {
        return sides;
    }
};

__device__ __noinline__ int corners_of(const Shape &shape) {
    return shape.corners();
}

KERNEL(virtual_calls) {
    Triangle triangle;
    Polygon polygon;
    polygon.sides = I;
    out[I] = corners_of(I % 2 ? static_cast<Shape &>(triangle) : polygon);
}

struct Settings {
    signed char small;
    double real;
    int table[5];
    short tail;
};

__device__ __noinline__ int tail_of(const Settings &settings) {
    return settings.tail;
}

extern "C" __global__ void parameters(signed char tiny, double *out, Settings settings, short small, float4 vector,
                                      bool flag, long long large, const __grid_constant__ Settings in_place) {
    double values[] = {1.0 * tiny, 1.0 * settings.small, settings.real,          1.0 * small, vector.x, vector.w,
                       1.0 * flag, 1.0 * large,          1.0 * tail_of(in_place)};
    out[T] = T < 9 ? values[T] : settings.table[T - 9];
}

extern "C" __global__ void coordinates(int *out) {
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    out[block * blockDim.x * blockDim.y * blockDim.z + thread] += 1000 * block + 100 * gridDim.z + lane;
}
