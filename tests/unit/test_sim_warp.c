// Where lanes part and meet again, and what they exchange. Each function gives thread t's result in the kernel of the
// same name in tests/fixtures/kernels/warp.cu.
#include "tests/support/rig.h"

static int first_of(int t, int width) {
    return t - t % width;
}

static int sum_of_range(int first, int last) {
    return (first + last) * (last - first + 1) / 2;
}

static int mask_in_branches(int t) {
    return t % 4 == 0 ? 0x11111111 : -0x11111111;
}

// Of a block of 40 threads.
static int whole_warp(int t) {
    return t < 32 ? -1 : 0xff;
}

static int mask_after_return(int t) {
    return t % 32 < 20 ? 0xfffff : 0;
}

static int shuffle_index(int t) {
    return first_of(t, 32) + (3 * t + 1) % 32;
}

static int shuffle_up(int t) {
    return t % 32 < 3 ? t : t - 3;
}

static int shuffle_down(int t) {
    return t % 32 + 5 < 32 ? t + 5 : t;
}

static int shuffle_xor(int t) {
    return t ^ 9;
}

static int shuffle_index_by_8(int t) {
    return first_of(t, 8) + 3;
}

static int shuffle_up_by_8(int t) {
    return t % 8 < 3 ? t : t - 3;
}

static int shuffle_down_by_16(int t) {
    return t % 16 + 5 < 16 ? t + 5 : t;
}

// A lane can reach into an earlier group, but not into a later one.
static int shuffle_xor_by_8(int t) {
    return (t ^ 9) < t ? t ^ 9 : t;
}

static int shuffle_wide(int t) {
    return (t ^ 1) + 1000 * (t ^ 2);
}

static int scan(int t) {
    return sum_of_range(first_of(t, 32), t);
}

static int shuffle_in_part_filled_warp(int t) {
    return t ^ 7;
}

static int shuffle_in_each_branch(int t) {
    return t % 2 ? first_of(t, 32) + 5 : -(t ^ 2);
}

static int shuffle_across_branches(int t) {
    return t % 2 ? 2000 + (t ^ 1) : -1000 - (t ^ 1);
}

static int shuffle_waits_for_its_own_mask(int t) {
    return t % 32 < 16 ? 100 * (t ^ 17) : t ^ 16;
}

static int ballot(int t) {
    unsigned lanes = 0;
    for (int lane = 0; lane < 32; lane++)
        lanes |= (unsigned)((first_of(t, 32) + lane) % 3 == 0) << lane;
    return (int)lanes;
}

static int ballot_after_return(int t) {
    return t % 32 < 12 ? 0xaaa : 0;
}

static int votes(int t) {
    return t < 32 ? 1 + 4 : t < 64 ? 0 : 2 + 4;
}

static int votes_by_halves(int t) {
    return t / 16 == 1;
}

static int match_any(int t) {
    return (int)(0xfU << first_of(t % 32, 4));
}

static int match_all(int t) {
    return t < 32 ? -2 : 0;
}

static int syncwarp_across_branches(int t) {
    return 3 * (t ^ 1);
}

static int tile_sum(int t) {
    return sum_of_range(first_of(t, 8), first_of(t, 8) + 7);
}

static int coalesced_rank(int t) {
    return t % 4 == 1 ? t % 32 / 4 + 100 * (first_of(t, 32) + 9) : 0;
}

#define CASE(name, threads)                                                                                            \
    { #name, 1, threads, name, 0 }
static const RigCase kernels[] = {
    CASE(mask_in_branches, 64),
    {"mask_after_if", 1, 40, whole_warp, 0},
    {"mask_after_loop", 1, 40, whole_warp, 0},
    {"mask_after_switch", 1, 40, whole_warp, 0},
    {"mask_after_call", 1, 40, whole_warp, 0},
    CASE(mask_after_return, 64),
    CASE(shuffle_index, 64),
    CASE(shuffle_up, 64),
    CASE(shuffle_down, 64),
    CASE(shuffle_xor, 64),
    CASE(shuffle_index_by_8, 64),
    CASE(shuffle_up_by_8, 64),
    CASE(shuffle_down_by_16, 64),
    CASE(shuffle_xor_by_8, 64),
    CASE(shuffle_wide, 64),
    CASE(scan, 64),
    CASE(shuffle_in_part_filled_warp, 40),
    CASE(shuffle_in_each_branch, 64),
    CASE(shuffle_across_branches, 64),
    CASE(shuffle_waits_for_its_own_mask, 64),
    CASE(ballot, 96),
    CASE(ballot_after_return, 64),
    CASE(votes, 96),
    CASE(votes_by_halves, 64),
    CASE(match_any, 64),
    CASE(match_all, 64),
    CASE(syncwarp_across_branches, 64),
    CASE(tile_sum, 64),
    CASE(coalesced_rank, 64),
};

static Rig rig;

static void check(void **state) {
    rig_check(&rig, *state);
}

int main(void) {
    rig_open(&rig);
    rig_load_file(&rig, "warp.cu");
    int failed = RIG_RUN_TABLE(kernels, check);
    rig_close(&rig);
    return failed != 0;
}
