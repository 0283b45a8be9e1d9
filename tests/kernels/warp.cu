// Kernels for test_sim_warp.c. Each runs as one block.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

#define KERNEL(name) extern "C" __global__ void name(int *out)
#define T ((int)threadIdx.x)
#define LANE (T % 32)
constexpr unsigned ALL = 0xffffffff;

// The atomics keep the compiler from turning a branch into a selection.
KERNEL(mask_in_branches) {
    if (T % 4 == 0)
        atomicAdd(&out[T], __activemask());
    else
        atomicSub(&out[T], ~__activemask());
}

KERNEL(mask_after_if) {
    if (T % 3 == 0)
        atomicAdd(&out[T], 1);
    else if (T % 3 == 1)
        atomicExch(&out[T], 2);
    out[T] = __activemask();
}

KERNEL(mask_after_loop) {
    for (int i = 0; i < T; i++) {
        if (i % 3 == T % 2)
            continue;
        if (i > 20 + T % 5)
            break;
        atomicAdd(&out[T], i);
    }
    out[T] = __activemask();
}

KERNEL(mask_after_switch) {
    switch (T % 4) {
    case 0: atomicAdd(&out[T], 1); break;
    case 1: atomicOr(&out[T], 2); break;
    case 2: atomicMax(&out[T], 3); break;
    }
    out[T] = __activemask();
}

__device__ __noinline__ void bump(int *counter, int times) {
    for (int i = 0; i < times; i++)
        atomicAdd(counter, i);
}

KERNEL(mask_after_call) {
    if (T % 2)
        bump(&out[T], T);
    out[T] = __activemask();
}

KERNEL(mask_after_return) {
    if (LANE >= 20)
        return;
    out[T] = __activemask();
}

KERNEL(shuffle_index) {
    out[T] = __shfl_sync(ALL, T, 3 * T + 1);
}

KERNEL(shuffle_up) {
    out[T] = __shfl_up_sync(ALL, T, 3);
}

KERNEL(shuffle_down) {
    out[T] = __shfl_down_sync(ALL, T, 5);
}

KERNEL(shuffle_xor) {
    out[T] = __shfl_xor_sync(ALL, T, 9);
}

KERNEL(shuffle_index_by_8) {
    out[T] = __shfl_sync(ALL, T, 11, 8);
}

KERNEL(shuffle_up_by_8) {
    out[T] = __shfl_up_sync(ALL, T, 3, 8);
}

KERNEL(shuffle_down_by_16) {
    out[T] = __shfl_down_sync(ALL, T, 5, 16);
}

KERNEL(shuffle_xor_by_8) {
    out[T] = __shfl_xor_sync(ALL, T, 9, 8);
}

KERNEL(shuffle_wide) {
    out[T] = __shfl_xor_sync(ALL, (long long)T << 30, 1) / (1 << 30) + __shfl_xor_sync(ALL, T * 0.5, 2) * 2000;
}

KERNEL(scan) {
    int sum = T;
    for (int distance = 1; distance < 32; distance *= 2) {
        int below = __shfl_up_sync(ALL, sum, distance);
        if (LANE >= distance)
            sum += below;
    }
    out[T] = sum;
}

KERNEL(shuffle_in_part_filled_warp) {
    out[T] = __shfl_xor_sync(T < 32 ? ALL : 0xff, T, 7);
}

KERNEL(shuffle_in_each_branch) {
    if (T % 2)
        out[T] = __shfl_sync(0xaaaaaaaa, T, 5);
    else
        atomicAdd(&out[T], __shfl_xor_sync(0x55555555, -T, 2));
}

KERNEL(shuffle_across_branches) {
    if (T % 2)
        atomicAdd(&out[T], __shfl_xor_sync(ALL, 1000 + T, 1));
    else
        atomicSub(&out[T], __shfl_xor_sync(ALL, 2000 + T, 1));
}

// The lower half waits for the whole warp while the upper half meets, from two branches, among itself.
KERNEL(shuffle_waits_for_its_own_mask) {
    if (LANE < 16) {
        atomicExch(&out[T + 16], 1);
        atomicAdd(&out[T], __shfl_xor_sync(ALL, T, 16));
        return;
    }
    for (long long start = clock64(); !atomicExch(&out[T], 0) && clock64() - start < 2'000'000'000;) {
    }
    __syncwarp(0xffff0000);
    int value;
    if (T % 2)
        value = atomicAdd(&out[T], 0) + __shfl_xor_sync(0xffff0000, 100 * T, 1);
    else
        value = __shfl_xor_sync(0xffff0000, 100 * T, 1) + atomicOr(&out[T], 0);
    out[T] = __shfl_xor_sync(ALL, value, 16);
}

KERNEL(ballot) {
    out[T] = __ballot_sync(ALL, T % 3 == 0);
}

KERNEL(ballot_after_return) {
    if (LANE >= 12)
        return;
    out[T] = __ballot_sync(0xfff, T % 2);
}

KERNEL(votes) {
    out[T] = __all_sync(ALL, T < 40) + 2 * __any_sync(ALL, T == 70) + 4 * __uni_sync(ALL, T < 40);
}

KERNEL(votes_by_halves) {
    out[T] = __any_sync(LANE < 16 ? 0xffff : 0xffff0000, T == 20);
}

KERNEL(match_any) {
    out[T] = __match_any_sync(ALL, (long long)(LANE / 4) << 32);
}

KERNEL(match_all) {
    int same;
    out[T] = __match_all_sync(ALL, T / 40, &same);
    out[T] -= same;
}

KERNEL(syncwarp_across_branches) {
    __shared__ int slots[64];
    if (T % 2) {
        slots[T] = 3 * T;
        __syncwarp();
        out[T] = slots[T ^ 1];
    } else {
        atomicExch(&slots[T], 3 * T);
        __syncwarp();
        atomicAdd(&out[T], slots[T ^ 1]);
    }
}

KERNEL(tile_sum) {
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    out[T] = cg::reduce(tile, T, cg::plus<int>());
}

KERNEL(coalesced_rank) {
    if (T % 4 == 1) {
        auto group = cg::coalesced_threads();
        out[T] = group.thread_rank() + 100 * group.shfl(T, 2);
    }
}
