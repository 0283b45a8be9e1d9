// Barriers, atomics, fences and spinning. Each function gives out[i] for the kernel of the same name in
// tests/fixtures/kernels/sync.cu.
#include "tests/support/rig.h"

static int tree_sum(int i) {
    return i / 256 * 256 * 256 + 255 * 256 / 2;
}

static int rotate(int i) {
    return (i % 1000 + 5 * 37) % 1000;
}

static int barrier_votes(int i) {
    (void)i;
    return 34 * 10000 + 1010;
}

static int barrier_after_exits(int i) {
    return i % 128 < 50 ? 49 - i % 128 : 0;
}

static int barrier_in_call(int i) {
    return i % 128 ^ 64 ^ 33;
}

static int named_barrier(int i) {
    return i % 96 < 32 ? 64 + i % 96 : 0;
}

static int one(int i) {
    (void)i;
    return 1;
}

static int last_block_sums(int i) {
    return i ? 0 : 40 * 41 / 2;
}

static int counted_to_200(int i) {
    return i ? 0 : 200;
}

static int relay_of_lanes(int i) {
    return 64 - i;
}

static int relay_of_warps(int i) {
    return 24 - i / 32;
}

static int grid_barrier(int i) {
    (void)i;
    return 40;
}

#define CASE(name, blocks, threads)                                                                                    \
    { #name, blocks, threads, name, 0 }
static const RigCase kernels[] = {
    CASE(tree_sum, 9, 256),
    CASE(rotate, 3, 1000),
    CASE(barrier_votes, 5, 100),
    CASE(barrier_after_exits, 5, 128),
    CASE(barrier_in_call, 5, 128),
    CASE(named_barrier, 5, 96),
    {"unique_tickets", 50, 100, one, 0},
    CASE(last_block_sums, 40, 64),
    {"lock_for_every_thread", 4, 50, counted_to_200, 0},
    {"lock_in_shared_memory", 1, 100, counted_to_200, 0},
    {"lock_for_each_block", 200, 32, counted_to_200, 0},
    CASE(relay_of_lanes, 1, 64),
    CASE(relay_of_warps, 8, 96),
    CASE(grid_barrier, 40, 64),
    {"timed_wait", 2, 64, one, 0},
};

typedef struct {
    const char *kernel;
    int blocks, threads;
} AtomicsCase;

static const AtomicsCase atomics[] = {{"global_atomics", 12, 75}, {"shared_atomics", 1, 200}};

static Rig rig;

static void check(void **state) {
    rig_check(&rig, *state);
}

static void check_atomics(void **state) {
    const AtomicsCase *test = *state;
    struct {
        int add, sub, min, max;
        unsigned unsigned_max, any, odd, all, inc, dec;
        uint64_t wide_add;
        int64_t wide_min;
        double double_add;
        float float_add;
        int swapped, last, others;
    } words[1] = {{.all = UINT32_MAX}};
    rig_run(&rig, (RigLaunch){test->kernel, {{test->blocks}}, {{test->threads}}, 0, {RIG_ARRAY(words)}});
    int n = test->blocks * test->threads, sum = n * (n - 1) / 2, squares = 0;
    for (int i = 0; i < n; i++)
        squares ^= i * i;
    assert_int_equal(words->add, sum);
    assert_int_equal(words->sub, -2 * n);
    assert_int_equal(words->min, 6 - n);
    assert_int_equal(words->max, n - 6);
    assert_int_equal(words->unsigned_max, UINT32_MAX);
    assert_int_equal(words->any, 0xfffff);
    assert_int_equal(words->odd, squares);
    assert_int_equal(words->all, 0xfff00000);
    assert_int_equal(words->inc, n % 7);
    assert_int_equal(words->dec, (7 - n % 7) % 7);
    assert_int_equal(words->wide_add, 0xffffffffULL * (uint64_t)n);
    assert_int_equal(words->wide_min, -((int64_t)(n - 1) << 32));
    assert_true(words->double_add == sum * 0.5);
    assert_true(words->float_add == n * 0.25);
    assert_int_equal(words->swapped, 3 * n);
    assert_int_equal(words->last + words->others, sum);
}

// If the clock ran ahead, a bounded wait would give up on a block whose host thread was only held up for a moment.
static void a_bounded_wait_lasts_as_long_as_on_a_gpu(void **state) {
    (void)state;
    const double cycles = 400e6, fastest_clock = 4e9;
    int flag[1] = {0};
    double start = clock_seconds();
    rig_run(&rig, (RigLaunch){"wait_in_vain", .arguments = {RIG_ARRAY(flag)}});
    assert_true(clock_seconds() - start > cycles / fastest_clock);
}

int main(void) {
    const struct CMUnitTest waits[] = {cmocka_unit_test(a_bounded_wait_lasts_as_long_as_on_a_gpu)};
    rig_open(&rig);
    rig_load_file(&rig, "sync.cu");
    int failed = RIG_RUN_TABLE(kernels, check) + RIG_RUN_TABLE(atomics, check_atomics) +
                 cmocka_run_group_tests(waits, NULL, NULL);
    rig_close(&rig);
    return failed != 0;
}
