// Kernels for test_sim_sync.c.
#define KERNEL(name) extern "C" __global__ void name(int *out)
#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))

KERNEL(tree_sum) {
    __shared__ int sums[256];
    sums[T] = I;
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (T < stride)
            sums[T] += sums[T + stride];
    }
    __syncthreads();
    out[I] = sums[0];
}

KERNEL(rotate) {
    __shared__ int ring[1024];
    int value = T;
    for (int round = 0; round < 5; round++) {
        ring[T] = value;
        __syncthreads();
        value = ring[(T + 37) % blockDim.x];
        __syncthreads();
    }
    out[I] = value;
}

KERNEL(barrier_votes) {
    int count = __syncthreads_count(T % 3 == 0);
    int all = __syncthreads_and(T < 100), not_all = __syncthreads_and(T != 70);
    int any = __syncthreads_or(T == 99), none = __syncthreads_or(T < 0);
    out[I] = 10000 * count + 1000 * !!all + 100 * !!not_all + 10 * !!any + !!none;
}

KERNEL(barrier_after_exits) {
    __shared__ int slots[50];
    if (T >= 50)
        return;
    slots[T] = T;
    __syncthreads();
    out[I] = slots[49 - T];
}

__device__ __noinline__ int swap_with(int *slots, int value, int partner) {
    slots[T] = value;
    __syncthreads();
    value = slots[partner];
    __syncthreads();
    return value;
}

KERNEL(barrier_in_call) {
    __shared__ int slots[128];
    out[I] = swap_with(slots, swap_with(slots, T, T ^ 64), T ^ 33);
}

// Warp 2 hands over to warp 0, and warp 1 takes no part.
KERNEL(named_barrier) {
    __shared__ int slots[32];
    if (T >= 64) {
        slots[T - 64] = T;
        asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else if (T < 32) {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        out[I] = slots[T];
    }
}

template <typename Number>
__device__ Number &element(int *words, int index) {
    return *reinterpret_cast<Number *>(words + index);
}

// Every operation commutes with itself, so the order of the threads does not matter.
__device__ void apply_atomics(int *words, int i) {
    atomicAdd(&words[0], i);
    atomicSub(&words[1], 2);
    atomicMin(&words[2], 5 - i);
    atomicMax(&words[3], i - 5);
    atomicMax(&element<unsigned>(words, 4), i - 5);
    atomicOr(&words[5], 1 << i % 20);
    atomicXor(&words[6], i * i);
    atomicAnd(&words[7], ~(1 << i % 20));
    atomicInc(&element<unsigned>(words, 8), 6);
    atomicDec(&element<unsigned>(words, 9), 6);
    atomicAdd(&element<unsigned long long>(words, 10), 0xffffffffULL);
    atomicMin(&element<long long>(words, 12), -((long long)i << 32));
    atomicAdd(&element<double>(words, 14), i * 0.5);
    atomicAdd(&element<float>(words, 16), 0.25f);
    for (int seen = 0, old; (old = atomicCAS(&words[17], seen, seen + 3)) != seen;)
        seen = old;
    atomicAdd(&words[19], atomicExch(&words[18], i));
}

KERNEL(global_atomics) {
    apply_atomics(out, I);
}

KERNEL(shared_atomics) {
    __shared__ __align__(8) int words[20];
    if (T < 20)
        words[T] = out[T];
    __syncthreads();
    apply_atomics(words, T);
    __syncthreads();
    if (T < 20)
        out[T] = words[T];
}

__device__ int tickets;

KERNEL(unique_tickets) {
    out[atomicAdd(&tickets, 1)] += 1;
}

__device__ volatile int partial_sums[40];
__device__ unsigned blocks_done;

KERNEL(last_block_sums) {
    __shared__ bool last;
    int count = __syncthreads_count(T <= blockIdx.x);
    if (T == 0) {
        partial_sums[blockIdx.x] = count;
        __threadfence();
        last = atomicInc(&blocks_done, gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (last && T < gridDim.x)
        atomicAdd(out, partial_sums[T]);
}

// A wait that never ends must fail the test, not hang the GPU.
template <typename Condition>
__device__ void wait_until(Condition holds) {
    const long long patience = 20'000'000'000;
    for (long long start = clock64(); !holds() && clock64() - start < patience;) {
    }
}

__device__ void count_under_lock(int *lock, volatile int *counter) {
    wait_until([=] { return atomicCAS(lock, 0, 1) == 0; });
    __threadfence();
    *counter = *counter + 1;
    __threadfence();
    atomicExch(lock, 0);
}

KERNEL(lock_for_every_thread) {
    count_under_lock(&out[1], &out[0]);
}

KERNEL(lock_in_shared_memory) {
    __shared__ int lock;
    if (T == 0)
        lock = 0;
    __syncthreads();
    for (int round = 0; round < 2; round++)
        count_under_lock(&lock, &out[0]);
}

KERNEL(lock_for_each_block) {
    if (T == 0)
        count_under_lock(&out[1], &out[0]);
}

// Each waits for the one after it, which is the opposite of the order in which they start.
__device__ void relay(volatile int *out, int step) {
    int next = I + step;
    bool is_last = next >= gridDim.x * blockDim.x;
    wait_until([=] { return is_last || out[next]; });
    out[I] = is_last ? 1 : out[next] + 1;
}

KERNEL(relay_of_lanes) {
    relay(out, 1);
}

KERNEL(relay_of_warps) {
    relay(out, 32);
}

__device__ int arrivals;

KERNEL(grid_barrier) {
    if (T == 0) {
        atomicAdd(&arrivals, 1);
        wait_until([] { return atomicAdd(&arrivals, 0) == gridDim.x; });
    }
    __syncthreads();
    out[I] = *(volatile int *)&arrivals;
}

// Nobody sets the flag, so the wait ends when its time is up.
KERNEL(wait_in_vain) {
    for (long long start = clock64(); !atomicAdd(out, 0) && clock64() - start < 400'000'000;) {
    }
}

KERNEL(timed_wait) {
    long long start = clock64();
    __nanosleep(100);
    while (clock64() - start < 50'000'000) {
    }
    out[I] = 1;
}
