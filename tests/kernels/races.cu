// Races, and the same work done right. Every kernel takes a zeroed array and one that nothing has written.
// A comment "race" or "unwritten" marks the lines that a finding must name.
#define KERNEL(name) extern "C" __global__ void name(int *data, int *fresh)
#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define FULL 0xffffffffu

KERNEL(mirror_without_barrier) {
    __shared__ int row[256];
    row[T] = T;             // race
    data[I] = row[255 - T]; // race
}

KERNEL(mirror) {
    __shared__ int row[256];
    row[T] = T;
    __syncthreads();
    data[I] = row[255 - T];
}

// The simulator runs warp 0 first, so this gives the right answer there.
KERNEL(broadcast_without_barrier) {
    __shared__ int base;
    if (T == 0)
        base = blockIdx.x; // race
    data[I] = base;        // race
}

KERNEL(tile_reused_too_early) {
    __shared__ int tile[256];
    int sum = 0;
    for (int round = 0; round < gridDim.x; round++) {
        tile[T] = round + T; // race
        __syncthreads();
        sum += tile[(T + 32) % 256]; // race
    }
    data[I] = sum;
}

KERNEL(scan_in_place) {
    __shared__ int part[256];
    part[T] = 1;
    for (int d = 1; d < 256; d *= 2) {
        __syncthreads();
        if (T >= d)
            part[T] += part[T - d]; // race
    }
    data[I] = part[T];
}

KERNEL(scan) {
    __shared__ int part[256];
    part[T] = 1;
    for (int d = 1; d < 256; d *= 2) {
        __syncthreads();
        int left = T >= d ? part[T - d] : 0;
        __syncthreads();
        part[T] += left;
    }
    data[I] = part[T];
}

KERNEL(volatile_last_warp) {
    __shared__ volatile int part[256];
    part[T] = T;
    __syncthreads();
    if (T < 32)
        for (int d = 32; d > 0; d /= 2)
            part[T] += part[T + d]; // race
    if (T == 0)
        data[blockIdx.x] = part[0];
}

KERNEL(synchronised_last_warp) {
    __shared__ int part[256];
    part[T] = T;
    __syncthreads();
    if (T < 32)
        for (int d = 32; d > 0; d /= 2) {
            int other = part[T + d];
            __syncwarp();
            part[T] += other;
            __syncwarp();
        }
    if (T == 0)
        data[blockIdx.x] = part[0];
}

KERNEL(syncwarp_across_warps) {
    __shared__ int row[256];
    row[T] = T; // race
    __syncwarp();
    data[I] = row[T ^ 32]; // race
}

KERNEL(half_warps) {
    __shared__ int row[256];
    row[T] = T;
    __syncwarp(T & 16 ? 0xffff0000 : 0xffff);
    data[I] = row[T ^ 8];
}

KERNEL(across_half_warps) {
    __shared__ int row[256];
    row[T] = T; // race
    __syncwarp(T & 16 ? 0xffff0000 : 0xffff);
    data[I] = row[T ^ 16]; // race
}

KERNEL(shuffle_orders_no_store) {
    __shared__ int row[256];
    row[T] = T; // race
    int first = __shfl_sync(FULL, T, 0);
    data[I] = first + row[T ^ 1]; // race
}

KERNEL(sum_of_a_warp_in_place) {
    int sum = data[I];
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_down_sync(FULL, sum, d);
    if (T % 32 == 0)
        data[I + 1] = sum;
}

KERNEL(named_barriers) {
    __shared__ int row[256];
    row[T] = T;
    asm volatile("bar.sync %0, 64;" ::"r"(1 + T / 64) : "memory");
    data[I] = row[T ^ 32];
}

KERNEL(across_named_barriers) {
    __shared__ int row[256];
    row[T] = T; // race
    asm volatile("bar.sync %0, 64;" ::"r"(1 + T / 64) : "memory");
    data[I] = row[T ^ 64]; // race
}

KERNEL(early_return) {
    __shared__ int row[256];
    row[T] = T;
    if (T >= 100)
        return;
    __syncthreads();
    data[I] = row[T + 100];
}

KERNEL(plain_increment) {
    data[T % 7] += 1; // race
}

KERNEL(increment_in_one_warp) {
    if (I < 32)
        data[0] += 1; // race
}

KERNEL(volatile_increment) {
    if (T == 0)
        *(volatile int *)data += 1; // race
}

KERNEL(atomic_increment) {
    atomicAdd(&data[T % 7], 1);
}

KERNEL(block_atomic_across_blocks) {
    atomicAdd_block(&data[0], 1); // race
}

KERNEL(cleared_while_counting) {
    if (I == 0)
        data[0] = 0;        // race
    atomicAdd(&data[0], 1); // race
}

KERNEL(total_read_by_the_last_block) {
    atomicAdd(&data[0], 1); // race
    __syncthreads();
    if (I == gridDim.x * blockDim.x - 1)
        data[1] = data[0]; // race
}

KERNEL(index_without_block) {
    data[T] = blockIdx.x; // race
}

KERNEL(one_instruction_one_word) {
    if (I < 2)
        data[0] = I + 5; // race
}

KERNEL(all_raise_one_flag) {
    if (I % 3 == 0)
        data[0] = 1;
}

KERNEL(shift_across_blocks) {
    int next = data[I + 1]; // race
    __syncthreads();
    data[I] = next + 1; // race
}

KERNEL(neighbouring_bytes) {
    int word = data[gridDim.x * blockDim.x + I];
    ((char *)data)[I] = word + T;
    ((short *)data)[gridDim.x * blockDim.x + I] = T;
}

KERNEL(byte_within_a_vector) {
    __shared__ int4 cells[256];
    cells[T] = make_int4(T, 1, 2, 3);             // race
    data[I] = ((char *)&cells[(T + 1) % 256])[9]; // race
}

KERNEL(compare_and_swap_loop) {
    int old = data[0], assumed;
    do {
        assumed = old;
        old = atomicCAS(&data[0], assumed, assumed * 3 + T);
    } while (old != assumed);
}

KERNEL(look_before_atomic) {
    if (I > data[0])
        atomicMax(&data[0], I);
}

KERNEL(volatile_found_flag) {
    volatile int *found = data;
    for (int k = 0; k < 8 && !*found; k++)
        if (I * 8 + k == 1234)
            *found = 1;
}

__device__ void lock(int *mutex) {
    while (atomicCAS(mutex, 0, 1)) {
    }
    __threadfence();
}

__device__ void unlock(int *mutex) {
    __threadfence();
    atomicExch(mutex, 0);
}

KERNEL(lock_for_each_thread) {
    lock(&data[0]);
    data[1] += 1;
    unlock(&data[0]);
}

KERNEL(lock_for_each_block) {
    if (T == 0)
        lock(&data[0]);
    __syncthreads();
    data[1 + T] += 1;
    __syncthreads();
    if (T == 0)
        unlock(&data[0]);
}

KERNEL(many_locks) {
    for (int round = 0; round < 12; round++) {
        int bucket = (I * 7 + round * 13) % 97;
        lock(&data[bucket]);
        data[100 + bucket] += 1;
        unlock(&data[bucket]);
    }
}

// data[0] is the next ticket, and data[1] the one that is served.
#define WAIT_FOR_TURN(look)                                                                                            \
    int ticket = atomicAdd(&data[0], 1);                                                                               \
    while ((look) != ticket) {                                                                                         \
    }                                                                                                                  \
    __threadfence()

KERNEL(ticket_lock) {
    volatile int *serving = &data[1];
    for (int round = 0; round < 6 && T % 20 == 0; round++) {
        WAIT_FOR_TURN(*serving);
        data[2] += 1;
        __threadfence();
        *serving = *serving + 1;
    }
}

KERNEL(ticket_lock_polled_with_atomics) {
    volatile int *serving = &data[1];
    if (T % 20)
        return;
    WAIT_FOR_TURN(T < 60    ? atomicAdd(&data[1], 0)
                  : T < 120 ? atomicCAS(&data[1], 0, 0)
                  : T < 180 ? atomicAnd(&data[1], ~0)
                            : atomicOr(&data[1], 0));
    data[2] += 1;
    __threadfence();
    *serving += 1;
}

KERNEL(ticket_lock_for_each_block) {
    volatile int *serving = &data[1];
    if (T == 0) {
        WAIT_FOR_TURN(*serving);
    }
    __syncthreads();
    if (T != 99) {
        data[2 + T] += 1;
        __threadfence();
    }
    __syncthreads();
    if (T == 99)
        *serving += 1;
}

KERNEL(ticket_lock_in_shared_memory) {
    __shared__ int next, count;
    __shared__ volatile int serving;
    if (T == 0)
        serving = next = count = 0;
    __syncthreads();
    int ticket = atomicAdd(&next, 1);
    while (serving != ticket) {
    }
    __threadfence_block();
    count += 1;
    __threadfence_block();
    serving += 1;
}

KERNEL(ticket_lock_with_a_late_store) {
    volatile int *serving = &data[1];
    if (T != 0)
        return;
    WAIT_FOR_TURN(*serving);
    *(volatile int *)&data[2] += 1; // race
    *serving += 1;
}

KERNEL(ticket_read_after_release) {
    volatile int *serving = &data[1];
    if (I != 0 && I != 32)
        return;
    WAIT_FOR_TURN(*serving);
    *serving = ticket + 1;  // race
    data[2 + T] = *serving; // race
}

KERNEL(volatile_increment_after_a_fence) {
    __threadfence();
    if (T == 0)
        *(volatile int *)data += 1; // race
}

KERNEL(volatile_increment_after_a_wait) {
    volatile int *count = &data[blockIdx.x];
    if (T == 0) {
        __threadfence();
        *count = 1;
    }
    while (!*count) {
    }
    __threadfence();
    *count += 1; // race
}

KERNEL(lock_in_shared_memory) {
    __shared__ int mutex, count;
    if (T == 0)
        mutex = count = 0;
    __syncthreads();
    while (atomicCAS(&mutex, 0, 1)) {
    }
    __threadfence_block();
    count += 1;
    __threadfence_block();
    atomicExch(&mutex, 0);
    __syncthreads();
    data[I] = count;
}

KERNEL(lock_without_fence) {
    if (T == 0) {
        while (atomicCAS(&data[0], 0, 1)) {
        }
        data[1] += 1; // race
        atomicExch(&data[0], 0);
    }
}

KERNEL(lock_with_a_fence_of_the_block) {
    if (T == 0) {
        lock(&data[0]);
        data[1] += 1; // race
        __threadfence_block();
        atomicExch(&data[0], 0);
    }
}

KERNEL(two_locks_for_one_word) {
    if (T == 0) {
        lock(&data[blockIdx.x % 2]);
        data[2] += 1; // race
        unlock(&data[blockIdx.x % 2]);
    }
}

KERNEL(access_after_unlock) {
    if (T == 0) {
        lock(&data[0]);
        unlock(&data[0]);
        data[1] += 1; // race
    }
}

KERNEL(last_block) {
    __shared__ bool is_last;
    if (T == 0) {
        fresh[blockIdx.x] = 1;
        __threadfence();
        is_last = atomicAdd(&data[0], 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last) {
        for (int block = T; block < gridDim.x; block += blockDim.x)
            atomicAdd(&data[1], ((volatile int *)fresh)[block]);
        if (T == 0)
            data[0] = 0;
    }
}

KERNEL(last_block_without_fence) {
    __shared__ bool is_last;
    if (T == 0) {
        data[2 + blockIdx.x] = 1; // race
        is_last = atomicAdd(&data[0], 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && T < gridDim.x)
        atomicAdd(&data[1], data[2 + T]); // race
}

KERNEL(last_block_without_barrier) {
    __shared__ bool is_last;
    data[2 + I] = 1; // race
    __threadfence();
    if (T == 0)
        is_last = atomicAdd(&data[0], 1) == gridDim.x - 1;
    __syncthreads();
    for (int i = T; is_last && i < gridDim.x * blockDim.x; i += blockDim.x)
        atomicAdd(&data[1], data[2 + i]); // race
}

KERNEL(barrier_of_the_grid) {
    int n = gridDim.x * blockDim.x, value = I;
    for (int round = 0; round < 20; round++) {
        if (round % 2)
            value += fresh[(I + 300) % n];
        else
            fresh[I] = value;
        __threadfence();
        __syncthreads();
        if (T == 0) {
            atomicAdd(&data[0], 1);
            while (*(volatile int *)data < (round + 1) * gridDim.x) {
            }
        }
        __syncthreads();
    }
}

KERNEL(chain_of_volatile_flags) {
    volatile int *flags = data;
    if (T != 0)
        return;
    int sum = 1;
    if (blockIdx.x > 0) {
        while (!flags[blockIdx.x - 1]) {
        }
        __threadfence();
        sum += fresh[blockIdx.x - 1] + fresh[0];
    }
    fresh[blockIdx.x] = sum;
    __threadfence();
    flags[blockIdx.x] = 1;
}

KERNEL(value_as_its_own_flag) {
    volatile int *sums = data;
    int before = 0;
    if (T == 0 && blockIdx.x > 0)
        while (!(before = sums[blockIdx.x - 1])) {
        }
    if (T == 0)
        sums[blockIdx.x] = before + 1;
}

KERNEL(release_and_acquire) {
    int ready = 0;
    if (I == 0) {
        fresh[0] = 7;
        asm volatile("st.release.gpu.s32 [%0], 1;" ::"l"(data) : "memory");
    } else if (T == 0) {
        while (!ready)
            asm volatile("ld.acquire.gpu.s32 %0, [%1];" : "=r"(ready) : "l"(data) : "memory");
        data[blockIdx.x] = fresh[0];
    }
}

KERNEL(sum_into_fresh_memory) {
    fresh[I] += 1; // unwritten
}

KERNEL(count_into_fresh_memory) {
    atomicAdd(&fresh[T % 7], 1); // unwritten
}

KERNEL(bins_not_cleared) {
    __shared__ int bins[16];
    atomicAdd(&bins[T % 16], 1); // unwritten
    __syncthreads();
    data[I] = bins[T % 16];
}

KERNEL(only_the_first_block_fills) {
    __shared__ int row[256];
    if (blockIdx.x == 0 || T < 200)
        row[T] = T;
    __syncthreads();
    data[I] = row[255 - T]; // unwritten
}

KERNEL(the_other_byte) {
    ((char *)fresh)[2 * I] = 1;
    data[I] = ((volatile char *)fresh)[2 * I + 1]; // unwritten
}

struct __align__(16) Padded {
    int x, y, z, unused;
};

KERNEL(padding_goes_along) {
    __shared__ Padded cells[256];
    cells[T].x = cells[T].y = cells[T].z = T;
    __syncthreads();
    ((Padded *)fresh)[I] = cells[255 - T];
}

KERNEL(a_field_is_forgotten) {
    __shared__ Padded cells[256];
    cells[T].x = cells[T].y = cells[T].z = T;
    __syncthreads();
    Padded cell = cells[255 - T]; // unwritten
    data[I] = cell.x + cell.y + cell.z + cell.unused;
}

KERNEL(store_through_a_kept_pointer) {
    __shared__ int *volatile pointer;
    if (T == 0)
        pointer = data;
    __syncthreads();
    int next = data[I + 1]; // race
    pointer[I] = next + 1;  // race
}

__device__ int cells[4096];

KERNEL(shift_in_a_variable) {
    int next = cells[I + 1]; // race
    cells[I] = next + 1;     // race
}

KERNEL(store_after_many_loads) {
    __shared__ int row[256];
    row[T] = T;
    __syncthreads();
    int sum = 0;
    for (int k = 0; k < 1000; k++)
        sum += row[(k * k) % 255]; // race
    if (T == 255)
        row[0] = sum; // race
    __syncthreads();
    data[I] = sum + row[T];
}

KERNEL(spare_threads_drop_their_sums) {
    __shared__ volatile int row[256];
    if (T < 200)
        row[T] = T;
    __syncthreads();
    int sum = row[T] + row[T / 2];
    if (T < 200)
        data[I] = sum;
}

#define SCAN_OF_200(part, each_round)                                                                                  \
    __shared__ int part[256];                                                                                          \
    if (T < 200)                                                                                                       \
        part[T] = 1;                                                                                                   \
    for (int d = 1; d < 256; d *= 2) {                                                                                 \
        __syncthreads();                                                                                               \
        int sum = each_round;                                                                                          \
        __syncthreads();                                                                                               \
        part[T] = sum;                                                                                                 \
    }                                                                                                                  \
    __syncthreads()

KERNEL(garbage_stays_in_the_tail) {
    SCAN_OF_200(part, part[T] + (T >= d ? part[T - d] : 0));
    if (T < 200)
        data[I] = part[T];
}

KERNEL(garbage_reaches_the_total) {
    SCAN_OF_200(part, part[T] + (T >= d ? part[T - d] : 0)); // unwritten
    if (T == 0)
        data[I] = part[255];
}

KERNEL(garbage_is_shuffled) {
    __shared__ int sums[32];
    if (T < 8)
        sums[T] = T;
    __syncthreads();
    int sum = sums[T % 32]; // unwritten
    for (int d = 16; d; d /= 2)
        sum += __shfl_down_sync(FULL, sum, d);
    if (T == 0)
        data[I] = sum;
}

KERNEL(garbage_times_zero_may_be_nan) {
    __shared__ float row[256];
    if (T < 200)
        row[T] = T;
    __syncthreads();
    data[I] = row[T] * data[I]; // unwritten
}

KERNEL(local_bins_not_cleared) {
    int bins[16];
    for (int k = 0; k < 5 * gridDim.x; k++)
        bins[(data[I] + k) % 16]++; // unwritten
    data[I] = bins[T % 16];
}

KERNEL(local_list_partly_filled) {
    int list[8], count = 0, sum = 0;
    for (int k = 0; k < 8; k++)
        if ((data[I] + T) >> k & 1)
            list[count++] = k;
    for (int k = 0; k < 8; k++)
        sum += k < count ? list[k] : 0;
    data[I] = sum;
}

KERNEL(races_without_end) {
    __shared__ int row[256];
    int sum = 0;
#pragma unroll 1
    for (int k = 0; k < 200; k++) {
        row[T] = k; // race
        __syncthreads();
        sum += row[255 - T]; // race
    }
    data[I] = sum;
}

KERNEL(counted_under_one_name_read_under_another) {
    int *total = blockIdx.x == 7 ? fresh : data;
    atomicAdd(&data[T % 4], 1); // race
    if (blockIdx.x == 3)
        fresh[T] = total[0]; // race
}

KERNEL(rows_of_eight_overlap) {
    data[blockIdx.x * 512 + T / 8 * 12 + T % 8 - (T / 8 == 30 ? 8 : 0)] = T; // race
}

KERNEL(rows_of_eight) {
    data[blockIdx.x * 512 + T / 8 * 12 + T % 8] = T;
}

KERNEL(one_of_eight_unwritten) {
    __shared__ int row[512];
    if (T != 203)
        row[T / 8 * 12 + T % 8] = T;
    __syncthreads();
    data[I] = row[T / 8 * 12 + T % 8]; // unwritten
}
