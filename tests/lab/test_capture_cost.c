// Captures stay within one copy of the device memory, and what is made again in their place gives the same verdicts.
#include "base/json.h"
#include "tests/support/shell.h"

#include <stdlib.h>

#define CHAIN "\"$ROOT/tests/fixtures/own/chain.cu\" "
#define REMADE "\"$ROOT/tests/fixtures/own/remade.cu\" "
#define STAGES "\"$ROOT/tests/fixtures/own/stages.cu\" "

enum { CONSTANT_MIB = 12, LEAST_BUDGET_MIB = 64 };

// `mebibytes` is the most that the captures were seen to take, in a cache that no other test uses.
static Ran run_watched(const char *arguments, int *mebibytes) {
    Ran ran = shell("export XDG_CACHE_HOME=$PWD/own-cache; rm -f ended; while [ ! -e ended ]; do"
                    " du -sm --apparent-size own-cache/cudalab/captures 2>/dev/null; sleep 0.02; done >sizes &"
                    " cudalab run --json --backend %s %s; code=$?; touch ended; wait; exit $code",
                    shell_backend(), arguments);
    *mebibytes = (int)strtol(shell("sort -n sizes | tail -1").out, NULL, 10);
    return ran;
}

static void assert_rows(Ran ran, size_t count, const char *verdict, const char *says) {
    const json_t *results = json_object_get(ran.json, "results");
    assert_int_equal(json_array_size(results), count);
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(json_text_at(json_array_get(results, i), "verdict"), verdict);
        assert_has(json_text_at(json_array_get(results, i), "message"), says);
    }
}

static void kernels_that_work_in_place_cost_one_copy(void **state) {
    (void)state;
    static const char *const shapes[] = {"in-place", "ping-pong", "small-part", "small-uploads"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        int mebibytes = 0;
        Ran ran = run_watched(arena_format(shell_arena(), CHAIN "--set block=128 -- %s 4 24", shapes[i]), &mebibytes);
        assert_rows(ran, 4, "correct", "It leaves exactly");
        assert_in_range(mebibytes, 1, 24 + CONSTANT_MIB);
    }
}

static void variables_pointers_and_unwritten_words_are_made_again(void **state) {
    (void)state;
    int mebibytes = 0;
    assert_rows(run_watched(REMADE "--set block=128 -- variable", &mebibytes), 4, "correct", "It leaves exactly");
    assert_in_range(mebibytes, 1, 12 + CONSTANT_MIB);
    assert_rows(run_watched(REMADE "--set block=128 -- table", &mebibytes), 5, "correct", "It leaves exactly");
    assert_in_range(mebibytes, 1, 12 + 24 + CONSTANT_MIB);
}

static void a_small_program_keeps_what_no_replay_leaves(void **state) {
    (void)state;
    assert_rows(shell_run(CHAIN "--set block=128 -- uploads 2 20"), 2, "correct", "It leaves exactly");
    assert_rows(shell_run(CHAIN "--set block=128 -- loops 2 20"), 2, "correct", "It leaves exactly");
    assert_rows(shell_run(REMADE "-- atomics"), 4, "correct", "the program's own launch");
}

static void what_no_replay_leaves_stays_within_the_budget(void **state) {
    (void)state;
    static const char *const shapes[] = {"uploads", "loops", "allocations"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        int mebibytes = 0;
        Ran ran = run_watched(arena_format(shell_arena(), CHAIN "--no-analysis -- %s 2 34", shapes[i]), &mebibytes);
        assert_int_equal(ran.code, 0);
        assert_string_equal(json_text_at(result_of(ran, "step<0>"), "verdict"), "correct");
        assert_string_equal(json_text_at(result_of(ran, "step<1>"), "verdict"), "unchecked");
        assert_in_range(mebibytes, 1, LEAST_BUDGET_MIB + 2);
    }
}

static void a_launch_beyond_the_budget_has_a_row_from_the_programs_run(void **state) {
    (void)state;
    Ran ran = shell_run(STAGES "-- once");
    const json_t *second = result_of(ran, "second");
    assert_has(json_text_at(second, "message"), "--launch 2");
    assert_string_equal(json_text_at(json_array_get(json_object_get(second, "launches"), 0), "kernel"), "second");
    assert_string_equal(json_text_at(result_of(ran, "small"), "verdict"), "correct");
    ran = shell("cudalab sweep --backend %s " STAGES "--over block=64,128 -- once", shell_backend());
    assert_has(ran.out, "Best for small: block=");
    assert_has(ran.out, "--launch 2");
    assert_string_equal(shell("cat once").out, "ran\nran\n");
}

static void a_launch_beyond_the_budget_has_the_findings_of_that_run(void **state) {
    (void)state;
    static const char *const cases[][3] = {{"1", "error", "out-of-bounds"}, {"-1", "wrong", "race"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = shell("cudalab run --json --backend sim " STAGES "-D SHIFT=%s", cases[i][0]);
        const json_t *second = result_of(ran, "second");
        assert_string_equal(json_text_at(result_of(ran, "first"), "verdict"), "correct");
        assert_string_equal(json_text_at(second, "verdict"), cases[i][1]);
        assert_string_equal(json_text_at(json_array_get(json_object_get(second, "findings"), 0), "kind"), cases[i][2]);
    }
}

static void a_launch_that_is_asked_for_is_kept(void **state) {
    (void)state;
    int mebibytes = 0;
    assert_rows(shell_run(STAGES "--set block=128 --launch 2"), 1, "correct", "It leaves exactly");
    assert_rows(run_watched(STAGES "--set block=128 --variant second -- named", &mebibytes), 1, "correct",
                "It leaves exactly");
    assert_in_range(mebibytes, 1, 33 + CONSTANT_MIB);
    assert_string_equal(shell("cat named").out, "ran\n");
}

static void exec_has_no_budget(void **state) {
    (void)state;
    Ran ran = shell("cudalab exec --backend %s " STAGES "-D SHIFT=1", shell_backend());
    assert_int_equal(ran.code, 1);
    assert_has(ran.err, "stages.cu:18");
}

static void a_result_that_is_not_stored_still_has_its_values(void **state) {
    (void)state;
    assert_rows(shell_run(CHAIN "--set block=128 -- rounding 3 24"), 3, "correct", "within the tolerance");
    assert_rows(shell_run(CHAIN "--set grid=5000 -- in-place 3 24"), 3, "wrong", "The first is data[5120000]: got ");
    Ran ran = shell("cudalab sweep --backend %s " REMADE "--variant 'through_table<4>' --over BIAS=0,1 -- table",
                    shell_backend());
    assert_has(ran.out, "it leaves other values in");
}

static void a_sweep_of_a_chain_runs_the_program_once(void **state) {
    (void)state;
    Ran ran = shell("cudalab sweep --backend %s " CHAIN "--over block=64,128 -- in-place 3 24 notes", shell_backend());
    assert_int_equal(ran.code, 0);
    assert_has(ran.out, "Best for step<2>");
    assert_string_equal(shell("cat notes").out, "ran\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_that_work_in_place_cost_one_copy),
        cmocka_unit_test(variables_pointers_and_unwritten_words_are_made_again),
        cmocka_unit_test(a_small_program_keeps_what_no_replay_leaves),
        cmocka_unit_test(what_no_replay_leaves_stays_within_the_budget),
        cmocka_unit_test(a_launch_beyond_the_budget_has_a_row_from_the_programs_run),
        cmocka_unit_test(a_launch_beyond_the_budget_has_the_findings_of_that_run),
        cmocka_unit_test(a_launch_that_is_asked_for_is_kept),
        cmocka_unit_test(exec_has_no_budget),
        cmocka_unit_test(a_result_that_is_not_stored_still_has_its_values),
        cmocka_unit_test(a_sweep_of_a_chain_runs_the_program_once),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
