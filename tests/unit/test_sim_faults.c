// Mistakes that the simulator must catch, name and place. A GPU would miss them or hang, so this never runs on one.
#include "base/file.h"
#include "tests/support/rig.h"

#include <pthread.h>
#include <unistd.h>

typedef struct {
    const char *kernel, *finding, *words; // `words` are a part of the message
    Shape grid, block;
    uint64_t shared;
} Fault;

#define ROW(kernel, blocks, threads, finding, words)                                                                   \
    { #kernel, finding, words, {{blocks } }, {{threads } }, 0 }

static const Fault faults[] = {
    ROW(write_past_end, 4, 32, "out-of-bounds",
        "thread 4 of block 3 writes out[100], past its end: out has 100 elements"),
    ROW(read_before_start, 1, 32, "out-of-bounds", "thread 0 of block 0 reads out[-1], before its start"),
    ROW(far_away, 1, 32, "out-of-bounds", "thread 1 of block 0 writes out[4294967296], past its end"),
    ROW(null_pointer, 1, 1, "out-of-bounds", "through a null pointer"),
    ROW(vector_over_end, 1, 32, "out-of-bounds", "thread 25 of block 0 writes out[100]"),
    ROW(atomic_past_end, 500, 32, "out-of-bounds", "thread 0 of block 0 updates out[100]"),
    {"in_3d", "out-of-bounds", "thread (3, 2, 4) of block (1, 2, 3) updates out[100]", {{2, 3, 4}}, {{4, 3, 5}}, 0},
    ROW(in_inlined_function, 1, 1, "out-of-bounds", "writes out[100]"),
    ROW(shared_past_end, 1, 32, "out-of-bounds", "thread 31 of block 0 writes shared memory at tile[32], past its end"),
    ROW(shared_before_start, 1, 32, "out-of-bounds", "thread 0 of block 0 reads shared memory at tile[-2], before"),
    {"dynamic_too_small", "out-of-bounds", "staged[8], past its end", {{1}}, {{32}}, 32},
    ROW(local_past_end, 1, 32, "out-of-bounds", "reads its local array[100], past its end: array has 8 elements"),
    ROW(constant_past_end, 1, 32, "out-of-bounds", "thread 4 of block 0 reads table[4], past its end"),
    ROW(constant_written, 1, 1, "out-of-bounds", "writes table, which is constant memory"),
    ROW(variable_past_end, 1, 32, "out-of-bounds", "thread 6 of block 0 writes weights[6], past its end"),
    ROW(misaligned_global, 1, 32, "misaligned", "thread 1 of block 0 writes 8 bytes"),
    ROW(misaligned_shared, 1, 32, "misaligned", "thread 1 of block 0 writes 16 bytes"),
    ROW(last_round_past_end, 1, 32, "out-of-bounds", "thread 31 of block 0 writes out[100]"),
    ROW(last_round_before_start, 1, 32, "out-of-bounds", "thread 31 of block 0 writes out[-1]"),
    ROW(last_round_misaligned, 1, 32, "misaligned", "thread 0 of block 0 writes 4 bytes"),
    ROW(bad_string, 1, 1, "out-of-bounds", "reads out[100]"),
    ROW(assertion, 3, 32, "assert", "thread 6 of block 2 fails the assertion blockIdx.x * 32 + threadIdx.x != 70"),
    ROW(trap, 1, 32, "assert", "thread 3 of block 0 ran into a trap"),
    ROW(bad_function_pointer, 1, 1, "bad-call", "no device function"),
    ROW(endless_recursion, 1, 2, "out-of-bounds", "overflows its stack"),
    ROW(lanes_never_come, 1, 32, "warp-mask", "lanes 0xffff0000 never come"),
    ROW(neighbour_has_ended, 2, 1, "out-of-bounds", "block 0 of its cluster, which has already ended"),
    ROW(no_such_neighbour, 2, 1, "out-of-bounds", "the cluster has no such block"),
    ROW(bulk_copy_past_end, 1, 1, "out-of-bounds", "writes out[100], past its end"),
    ROW(bulk_copy_of_odd_size, 1, 1, "misaligned", "a bulk copy of 100 bytes"),
    ROW(different_barriers, 1, 64, "barrier-divergence", "waits at a barrier"),
};

static const Fault hangs[] = {
    ROW(endless_loop, 1, 32, "hang", "thread 0 of block 0 was still running"),
    {"endless_wait", "hang", "thread (0, 0, 0) of block (", {{20, 3, 4}}, {{4, 3, 5}}, 0},
};

static Rig rig;
static char *source;

static int marked_line(const char *kernel) {
    Text mark = {0};
    text_format(&mark, "// %s\n", kernel);
    const char *found = strstr(source, mark.data);
    text_free(&mark);
    assert_non_null(found);
    int line = 1;
    for (const char *at = source; at < found; at++)
        line += *at == '\n';
    return line;
}

static bool launch(const Fault *fault, Error *error) {
    int out[100] = {0}, n = 100;
    return rig_try(&rig,
                   (RigLaunch){fault->kernel, fault->grid, fault->block, fault->shared, {RIG_ARRAY(out), RIG_VALUE(n)}},
                   error);
}

static void assert_reported(const Fault *fault, const Error *error, ErrorKind kind) {
    if (!strstr(english(error->message), fault->words))
        fail_msg("\"%s\" lacks \"%s\"", english(error->message), fault->words);
    assert_int_equal(error->kind, kind);
    assert_string_equal(error->finding ? error->finding : "", fault->finding);
    assert_string_equal(file_name(error->file), "faults.cu");
    assert_int_equal(error->line, marked_line(fault->kernel));
}

static void is_caught(void **state) {
    Error error;
    assert_false(launch(*state, &error));
    assert_reported(*state, &error, ERROR_RUN);
}

// The launch sets the total as it begins.
static void *stop_soon(void *unused) {
    while (!rig.control.total)
        usleep(1000);
    usleep(100 * 1000);
    rig.control.stop = true;
    return unused;
}

static void can_be_stopped(void **state) {
    pthread_t stopper;
    Error error;
    rig.control.total = 0;
    assert_int_equal(pthread_create(&stopper, NULL, stop_soon, NULL), 0);
    bool finished = launch(*state, &error);
    pthread_join(stopper, NULL);
    rig.control.stop = false;
    assert_false(finished);
    assert_reported(*state, &error, ERROR_STOPPED);
}

static void an_unknown_instruction_is_named(void **state) {
    (void)state;
    const Fault fault = ROW(unknown_instruction, 1, 1, "", "lacks the instruction vshl.u32.u32.u32.clamp");
    Error error;
    assert_false(launch(&fault, &error));
    assert_reported(&fault, &error, ERROR_UNAVAILABLE);
}

static void an_unknown_instruction_that_never_runs_is_harmless(void **state) {
    (void)state;
    Error error;
    assert_true(launch(&(Fault){.kernel = "unknown_but_not_reached"}, &error));
}

int main(void) {
    const struct CMUnitTest lacks[] = {
        cmocka_unit_test(an_unknown_instruction_is_named),
        cmocka_unit_test(an_unknown_instruction_that_never_runs_is_harmless),
    };
    Arena arena = {0};
    source = rig_source(&arena, "faults.cu");
    rig_open_simulator(&rig);
    rig_load(&rig, "faults.cu", source);
    int failed = RIG_RUN_TABLE(faults, is_caught) + RIG_RUN_TABLE(hangs, can_be_stopped) +
                 cmocka_run_group_tests(lacks, NULL, NULL);
    rig_close(&rig);
    arena_free(&arena);
    return failed != 0;
}
