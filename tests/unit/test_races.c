// Every kernel of tests/fixtures/kernels/races.cu, and of the files that continue it, draws the findings and remarks
// that its comments mark, and no others.
#include "analysis/analysis.h"
#include "tests/support/rig.h"

#include <stdio.h>
#include <stdlib.h>

enum { BLOCKS = 8, THREADS = 256, WORDS = 4 * BLOCKS * THREADS, MOST_MARKS = 2 };

typedef struct {
    const char *name, *kind; // no kind for a correct kernel
    int lines[MOST_MARKS], line_count;
} Case;

static Arena arena;
static Sim sim;
static SimModule *module;

static Analysed analyse(const char *kernel, AnalysisOptions options, int *data) {
    SimRegion zeroed = {.size = WORDS * sizeof(int), .name = "data", .element_size = sizeof(int)}, fresh = zeroed;
    snprintf(fresh.name, sizeof fresh.name, "fresh");
    fresh.starts_unwritten = true;
    SimProgram *program = NULL;
    Error error;
    Analysed analysed = {0};
    assert_true(sim_kernel(module, kernel, &program, &error));
    assert_true(memory_allocate(&sim.memory, &zeroed, &error));
    assert_true(memory_allocate(&sim.memory, &fresh, &error));
    DeviceLaunch launch = {{.handle = program},
                           {{BLOCKS, 1, 1}},
                           {{THREADS, 1, 1}},
                           .arguments = (void *[]){&zeroed.address, &fresh.address}};
    if (!analysis_launch(&launch, &options, &(Control){0}, &analysed, &error))
        fail_msg("%s", error_line(&error).text);
    if (data)
        memcpy(data, zeroed.host, zeroed.size);
    memory_release(&sim.memory, zeroed.address);
    memory_release(&sim.memory, fresh.address);
    return analysed;
}

static void test_case(void **state) {
    const Case *test = *state;
    Analysed analysed = analyse(test->name, (AnalysisOptions){.checks = true}, NULL);
    int first = test->lines[0], last = test->line_count ? test->lines[test->line_count - 1] : 0;
    bool found = false;
    for (int i = 0; i < findings_total(&analysed.findings); i++) {
        const Finding *f = &analysed.findings.items[i];
        int other = f->other_line ? f->other_line : f->line;
        if (!test->kind || !text_is(f->kind, test->kind) || (f->line != first && f->line != last))
            fail_msg("%s on line %d: %s", f->kind, f->line, f->message);
        found |= f->line + other == first + last;
    }
    assert_int_equal(found, test->kind != NULL);
    analysed_free(&analysed);
}

static void test_words(void **state) {
    (void)state;
    static const struct {
        const char *kernel, *buffer, *words;
    } cases[] = {
        {"mirror_without_barrier", "row", "Put __syncthreads() between"},
        {"volatile_last_warp", "part", "lanes of one warp"},
        {"plain_increment", "data", "atomicAdd"},
        {"volatile_increment", "data", "one update is lost"},
        {"shift_across_blocks", "data", "two launches"},
        {"index_without_block", "data", "an element of its own"},
        {"lock_without_fence", "data", "__threadfence()"},
        {"lock_with_a_fence_of_the_block", "data", "reaches only its own block"},
        {"access_after_unlock", "data", "before its fence and its signal"},
        {"lock_with_no_acquire", "data", "does not acquire"},
        {"tile_reused_too_early", "tile", "of the next round"},
        {"local_bins_not_cleared", "", "Declare it with = {0}"},
        {"cleared_while_counting", "data", "only against other atomics"},
        {"sum_into_fresh_memory", "fresh", "thread 0 of block 0 reads fresh[0], which nothing has written"},
        {"only_the_first_block_fills", "row", "thread 0 of block 1 reads row[255] in shared memory"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Analysed analysed = analyse(cases[i].kernel, (AnalysisOptions){.checks = true}, NULL);
        assert_int_equal(analysed.findings.count, 1);
        assert_string_equal(analysed.findings.items->buffer, cases[i].buffer);
        if (!strstr(english(analysed.findings.items->message), cases[i].words))
            fail_msg("%s: %s", cases[i].kernel, analysed.findings.items->message);
        analysed_free(&analysed);
    }
}

static void test_counts(void **state) {
    (void)state;
    static const char *const kernels[] = {"mirror_without_barrier", "sum_into_fresh_memory"};
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        Analysed analysed = analyse(kernels[i], (AnalysisOptions){.checks = true}, NULL);
        assert_int_equal(analysed.findings.items->count, BLOCKS * THREADS);
        analysed_free(&analysed);
    }
}

static void test_counting_is_given_up(void **state) {
    (void)state;
    Analysed analysed = analyse("races_without_end", (AnalysisOptions){.checks = true}, NULL);
    assert_true(analysed.findings.items->cut_short);
    analysed_free(&analysed);
}

static void test_volatile_is_enough_in_lock_step(void **state) {
    (void)state;
    Analysed analysed = analyse("volatile_last_warp", (AnalysisOptions){.checks = true, .lock_step = true}, NULL);
    assert_int_equal(analysed.findings.count, 0);
    analysed_free(&analysed);
}

static void test_checks_change_no_output(void **state) {
    (void)state;
    static const char *const kernels[] = {"scan", "scan_in_place", "mirror_without_barrier", "many_locks",
                                          "garbage_stays_in_the_tail"};
    static int with[WORDS], without[WORDS];
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        Analysed on = analyse(kernels[i], (AnalysisOptions){.checks = true, .counts = true}, with);
        Analysed off = analyse(kernels[i], (AnalysisOptions){0}, without);
        assert_memory_equal(with, without, sizeof with);
        assert_int_equal(off.findings.count, 0);
        analysed_free(&on);
        analysed_free(&off);
    }
}

static Case *cases_in(const char *source, int *count) {
    Case *cases = NULL;
    char *rest = arena_string(&arena, source);
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n"), *name = line + strlen("KERNEL(");
        if (text_starts(line, "KERNEL("))
            ARENA_PUSH(&arena, cases, *count)->name = arena_copy(&arena, name, strcspn(name, ")"));
        const char *kind = text_ends(line, "// race")        ? "race"
                           : text_ends(line, "// unwritten") ? "uninitialized"
                           : text_ends(line, "// remark")    ? REMARK
                                                             : NULL;
        Case *last = cases ? &cases[*count - 1] : NULL;
        if (kind && last && last->line_count < MOST_MARKS) {
            last->kind = kind;
            last->lines[last->line_count++] = number;
        }
    }
    return cases;
}

int main(void) {
    text_use_utf8();
    static const char *const files[] = {"races.cu", "signals.cu", "guards.cu", "unwritten.cu", "async_races.cu"};
    Source source = {.name = "races.cu", .text = "", .simulated = 90};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        source.text = arena_format(&arena, "%s%s", source.text, rig_source(&arena, files[i]));
    Compiled compiled = {0};
    Text log = {0};
    DeviceFacts facts;
    Error error;
    bool ok = profile_load("h100", &facts, &error) && compile_with_nvrtc(&source, &compiled, &log, &error);
    sim_open(&sim, &facts);
    if (!ok || !sim_load(&sim, compiled.image.ptx, &module, &error)) {
        fprintf(stderr, "%s\n%s\n", error_line(&error).text, text_string(&log));
        exit(1);
    }
    int count = 0;
    const Case *cases = cases_in(source.text, &count);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_words), cmocka_unit_test(test_counts), cmocka_unit_test(test_counting_is_given_up),
        cmocka_unit_test(test_volatile_is_enough_in_lock_step), cmocka_unit_test(test_checks_change_no_output)};
    int failed = rig_run_table("kernels", cases, (size_t)count, sizeof *cases, test_case);
    failed += cmocka_run_group_tests(tests, NULL, NULL);
    sim_unload(module);
    sim_close(&sim);
    text_free(&log);
    arena_free(&compiled.arena);
    arena_free(&arena);
    return failed;
}
