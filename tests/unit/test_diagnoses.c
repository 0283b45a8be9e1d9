// Faults, hangs, barriers and masks: each wrong kernel draws its finding, and each correct one draws none.
#include "analysis/analysis.h"
#include "tests/support/rig.h"

#include <stdio.h>
#include <stdlib.h>

enum { WORDS = 4096 };

typedef struct {
    const char *kernel;
    int blocks, threads;
    MessageId id;      // none for a correct launch
    const char *words; // a part of the message
    uint64_t count;    // 0 if any will do
    uint64_t shared;
    int registers;
    bool lock_step;
} Case;

#define RIGHT(name, grid, block, ...)                                                                                  \
    { #name, grid, block, .id = MESSAGE_NONE, __VA_ARGS__ }
#define WRONG(name, grid, block, finding, part, ...)                                                                   \
    { #name, grid, block, MESSAGE_##finding, part, .count = __VA_ARGS__ }

static const Case bad_accesses[] = {
    WRONG(unguarded, 4096, 256, OUT_OF_BOUNDS_WRITE, "thread 0 of block 16 writes out[4096], past its end", 0),
    WRONG(unguarded, 100, 256, OUT_OF_BOUNDS_WRITE, "if (i < n)", 100 * 256 - WORDS),
    RIGHT(guarded, 100, 256),
    WRONG(wrapped_index, 1, 32, OUT_OF_BOUNDS_WRITE, "An unsigned index that goes below 0", 1),
    WRONG(far_before, 1, 32, OUT_OF_BOUNDS_WRITE, "writes out[-20480000], before its start", 32),
    WRONG(host_pointer, 1, 32, HOST_POINTER, "through a host pointer", 32),
    WRONG(use_after_free, 1, 32, USE_AFTER_FREE, "reads scratch[2], but scratch has been freed", 32),
    WRONG(dynamic_shared, 1, 64, OUT_OF_BOUNDS_WRITE, "the launch gave it 0 bytes", 64),
    WRONG(dynamic_shared, 1, 64, OUT_OF_BOUNDS_WRITE, "staged[16], past its end", 48, .shared = 64),
    RIGHT(dynamic_shared, 1, 64, .shared = 256),
    WRONG(dead_thread_corrupts_index, 3, 64, OUT_OF_BOUNDS_READ, "thread 63 of block 0 reads out[4096]", 3),
    WRONG(dead_thread_holds_lock, 8, 32, OUT_OF_BOUNDS_WRITE, "writes out[4096]", 1),
    WRONG(local_overrun, 1, 32, OUT_OF_BOUNDS_READ, "thread 8 of block 0 reads its local array[8], past its end", 3),
    RIGHT(local_in_bounds, 1, 32),
    RIGHT(either_local_array, 1, 32),
    WRONG(object_from_host, 1, 1, HOST_POINTER, "for a virtual call", 1),
    RIGHT(object_from_device, 1, 1),
    WRONG(function_from_host, 2, 32, INVALID_FUNCTION_POINTER, "the function pointer was made on the host", 64),
    WRONG(odd_vectors, 1, 64, MISALIGNED_ACCESS, "thread 1 of block 0 reads 8 bytes at out[1] (byte 4 of out)", 32),
    WRONG(odd_threads_assert, 10, 64, FAILED_ASSERTION, "thread 1 of block 0 fails the assertion", 320),
};

static const Case hangs[] = {
    WRONG(grid_barrier, 6000, 8, ENDLESS_WAIT, "Only 4,224 of the grid's 6,000 blocks fit", 4224),
    WRONG(grid_barrier, 600, 256, ENDLESS_WAIT, "on out[3], which stays 528", 528, .registers = 64),
    RIGHT(grid_barrier, 4224, 8),
    RIGHT(grid_barrier, 528, 256, .registers = 64),
    WRONG(plain_flag, 10000, 256, HOISTED_LOAD, "on out[5], which was 0. Nothing in the loop changes that", 0),
    RIGHT(volatile_flag, 1, 64),
    WRONG(flag_behind_barrier, 4, 64, ENDLESS_WAIT, "some at the barrier on line", 0),
    WRONG(counted_spins, 4, 64, ENDLESS_WAIT, "waits for ever on out[0], which stays 0", 256),
    WRONG(reported_spins, 1, 1, ENDLESS_WAIT, "waits for ever on out[0]", 1),
    WRONG(tallied_spins, 1, 1, ENDLESS_WAIT, "waits for ever on out[0]", 1),
    RIGHT(limited_spins, 1, 1),
    WRONG(stride_stuck_at_zero, 8, 128, ENDLESS_LOOP, "never leaves this loop", 0),
    WRONG(index_never_moves, 8, 128, ENDLESS_LOOP, "never leaves this loop", 0),
    WRONG(unsigned_countdown, 1, 1, ENDLESS_LOOP, "an unsigned one is never below 0", 1),
    RIGHT(slow_convergence, 1, 64),
    RIGHT(long_search, 1, 32),
    RIGHT(slow_producer, 4, 1),
    WRONG(never_unlocked, 8, 32, ENDLESS_WAIT, "If that is a lock, nobody releases it", 7),
    WRONG(lock_for_each_lane, 4, 64, ENDLESS_WAIT, "Lane 0 of the same warp holds the lock", 255, .lock_step = true),
    RIGHT(lock_for_each_lane, 4, 64),
    RIGHT(lock_for_each_block, 64, 64, .lock_step = true),
    RIGHT(unlock_inside_loop, 4, 64, .lock_step = true),
};

static const Case meetings[] = {
    WRONG(barrier_in_each_branch, 2, 64, DIFFERENT_BARRIERS, "while others of its block wait at the one on line", 64),
    RIGHT(barrier_in_each_branch, 2, 32),
    WRONG(barrier_in_rolled_if, 2, 128, SKIPPED_BARRIER, "thread 64 of block 0 skips", 128),
    WRONG(barrier_in_unrolled_if, 2, 128, SKIPPED_BARRIER, "thread 64 of block 0 skips", 128),
    RIGHT(barrier_after_if, 2, 128),
    WRONG(barrier_by_turns, 1, 64, SKIPPED_BARRIER, "thread 32 of block 0 skips", 32),
    RIGHT(barrier_in_uniform_if, 8, 64),
    WRONG(barrier_in_ragged_loop, 1, 64, SKIPPED_BARRIER, "thread 38 of block 0 skips", 26),
    RIGHT(barrier_in_ragged_loop, 1, 51),
    WRONG(loop_left_in_different_rounds, 1, 64, SKIPPED_BARRIER, "thread 0 of block 0 skips", 32),
    RIGHT(loop_left_in_different_rounds, 1, 32),
    RIGHT(returns_between_barriers, 2, 128),
    RIGHT(barrier_in_last_if, 2, 128),
    RIGHT(named_barriers, 2, 128),
    WRONG(outside_own_mask, 2, 64, LANE_NOT_IN_MASK, "thread 16 of block 0 is lane 16 of its warp", 64),
    RIGHT(mask_for_each_half, 2, 64),
    WRONG(masks_disagree, 1, 32, DIFFERENT_MASKS, "names lane 16, but that lane gives mask 0xffff0000", 16),
    WRONG(lanes_go_round, 1, 32, SKIPPED_SYNC_CALL, "lanes 0xfff00000 never come: they skip", 20),
    RIGHT(lanes_named_by_ballot, 1, 32),
    WRONG(lanes_wait_at_barrier, 3, 64, WARP_DEADLOCK, "lanes 0xfff00000 never come", 120),
    WRONG(lanes_in_another_call, 1, 32, DIFFERENT_SYNC_CALLS, "another kind of _sync call", 0),
    WRONG(sum_after_return, 2, 64, UNDEFINED_SHUFFLE, "lane 2 reads lane 18, which has exited", 2),
    WRONG(sum_in_short_warp, 1, 20, UNDEFINED_SHUFFLE, "lane 4 reads lane 20, which does not exist", 1),
    RIGHT(sum_in_short_warp, 2, 64),
    WRONG(sum_beyond_mask, 1, 32, UNDEFINED_SHUFFLE, "lane 4 reads lane 8, which is not in the mask", 7),
    RIGHT(garbage_is_dropped, 2, 32),
    RIGHT(garbage_is_not_chosen, 2, 50),
    RIGHT(garbage_decides_only_garbage, 2, 32),
    WRONG(garbage_as_index, 1, 20, UNDEFINED_SHUFFLE, "takes an address from an undefined value", 20),
    WRONG(garbage_as_condition, 1, 20, UNDEFINED_SHUFFLE, "branches on an undefined value", 12),
};

static Arena arena;
static Sim sim;
static SimModule *module;
static const char *source;

// The line whose comment names the kernel.
static int marked_line(const char *kernel) {
    char *rest = arena_string(&arena, source);
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n"), *comment = strstr(line, " // ");
        if (comment && text_word_index(comment + strlen(" // "), kernel) >= 0)
            return number;
    }
    return -1;
}

static bool launch(const Case *test, AnalysisOptions options, Analysed *analysed, Error *error) {
    static int on_host[64];
    SimRegion out = {.size = WORDS * sizeof(int), .name = "out", .element_size = sizeof(int)}, freed = out;
    snprintf(freed.name, sizeof freed.name, "scratch");
    SimProgram *program = NULL;
    assert_true(sim_kernel(module, test->kernel, &program, error) && memory_allocate(&sim.memory, &out, error) &&
                memory_allocate(&sim.memory, &freed, error));
    memory_release(&sim.memory, freed.address);
    int n = WORDS, *host = on_host;
    DeviceLaunch request = {{program, {.registers = test->registers}},
                            {{test->blocks, 1, 1}},
                            {{test->threads, 1, 1}},
                            test->shared,
                            .arguments = (void *[]){&out.address, &n, &host, &freed.address}};
    options.lock_step = test->lock_step;
    bool ok = analysis_launch(&request, &options, &(Control){0}, analysed, error);
    memory_release(&sim.memory, out.address);
    return ok;
}

static void assert_blames(const Case *test, const Finding *finding) {
    if (!strstr(english(finding->message), test->words))
        fail_msg("\"%s\" lacks \"%s\"", english(finding->message), test->words);
    assert_int_equal(finding->id, test->id);
    assert_true(finding->has_thread && text_starts(english(finding->message), "thread "));
    if (finding->other_line != marked_line(test->kernel))
        assert_int_equal(finding->line, marked_line(test->kernel));
    if (test->count)
        assert_int_equal(finding->count, test->count);
    if (finding->has_index)
        assert_non_null(strstr(english(finding->message),
                               arena_format(&arena, "%s[%lld]", finding->buffer, (long long)finding->index)));
}

static void is_diagnosed(void **state) {
    const Case *test = *state;
    Analysed analysed = {0};
    Error error, unobserved;
    bool ok = launch(test, (AnalysisOptions){.checks = true, .counts = true}, &analysed, &error);
    for (int i = test->id != MESSAGE_NONE; i < analysed.findings.count; i++)
        fail_msg("line %d: %s", analysed.findings.items[i].line, analysed.findings.items[i].message);
    assert_int_equal(analysed.findings.count, test->id != MESSAGE_NONE);
    assert_true(ok || test->id);
    if (test->id)
        assert_blames(test, analysed.findings.items);
    analysed_free(&analysed);
    if (ok || !test->id)
        return;
    assert_int_equal(error.kind, ERROR_RUN);
    assert_int_equal(error.id, test->id);
    if (text_is(error.finding, "hang") || strstr(test->kernel, "lock")) // which thread wins is a matter of luck
        return;
    assert_false(launch(test, (AnalysisOptions){0}, &analysed, &unobserved));
    assert_string_equal(error.message, unobserved.message);
    analysed_free(&analysed);
}

static bool third_time_lucky(void *asked) {
    return ++*(int *)asked > 3;
}

static void no_hang_while_another_may_write(void **state) {
    (void)state;
    Analysed analysed = {0};
    Error error;
    int asked = 0;
    assert_false(launch(&(Case)RIGHT(counted_spins, 1, 1),
                        (AnalysisOptions){.undisturbed = third_time_lucky, .context = &asked}, &analysed, &error));
    assert_string_equal(error.finding, "hang");
    assert_true(asked > 3);
    analysed_free(&analysed);
}

static void load(const char *name) {
    source = rig_source(&arena, name);
    Compiled compiled = {0};
    Text log = {0};
    Error error;
    if (module)
        sim_unload(module);
    if (!compile_with_nvrtc(&(Source){.name = name, .text = source, .simulated = 90}, &compiled, &log, &error) ||
        !sim_load(&sim, compiled.image.ptx, &module, &error)) {
        fprintf(stderr, "%s\n%s", error_line(&error).text, text_string(&log));
        exit(EXIT_FAILURE);
    }
    arena_free(&compiled.arena);
    text_free(&log);
}

int main(void) {
    const struct CMUnitTest outside[] = {cmocka_unit_test(no_hang_while_another_may_write)};
    DeviceFacts facts;
    if (!profile_load("h100", &facts, &(Error){0}))
        return EXIT_FAILURE;
    sim_open(&sim, &facts);
    load("bad_accesses.cu");
    int failed = RIG_RUN_TABLE(bad_accesses, is_diagnosed);
    load("meetings.cu");
    failed += RIG_RUN_TABLE(meetings, is_diagnosed);
    load("hangs.cu");
    failed += RIG_RUN_TABLE(hangs, is_diagnosed) + cmocka_run_group_tests(outside, NULL, NULL);
    sim_unload(module);
    sim_close(&sim);
    arena_free(&arena);
    return failed != 0;
}
