// Captures stay within one copy of the device memory, and what is made again in their place gives the same verdicts.
#include "base/json.h"
#include "tests/support/shell.h"

#include <stdlib.h>

#define CHAIN "\"$ROOT/tests/fixtures/own/chain.cu\" "
#define REMADE "\"$ROOT/tests/fixtures/own/remade.cu\" "

enum { CONSTANT_MIB = 12 };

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

static void what_no_replay_leaves_is_stored(void **state) {
    (void)state;
    assert_rows(shell_run(CHAIN "--set block=128 -- uploads 3 16"), 3, "correct", "It leaves exactly");
    assert_rows(shell_run(CHAIN "--set block=128 -- loops 3 16"), 3, "correct", "It leaves exactly");
    assert_rows(shell_run(REMADE "-- atomics"), 4, "correct", "the program's own launch");
}

static void a_result_that_is_not_stored_still_has_its_values(void **state) {
    (void)state;
    assert_rows(shell_run(CHAIN "--set block=128 -- rounding 3 24"), 3, "correct", "within the tolerance");
    assert_rows(shell_run(CHAIN "--set grid=5000 -- in-place 3 24"), 3, "wrong", "The first is data[5120000]: got ");
    Ran ran = shell("cudalab sweep --backend %s " REMADE "--variant 'through_table<4>' --over BIAS=0,1 -- table",
                    shell_backend());
    assert_has(ran.out, "it leaves other values in");
}

static void a_sweep_of_the_last_kernel_runs_the_program_once(void **state) {
    (void)state;
    Ran ran =
        shell("cudalab sweep --backend %s " CHAIN "--variant 'step<2>' --over block=64,128 -- in-place 3 24 notes",
              shell_backend());
    assert_int_equal(ran.code, 0);
    assert_has(ran.out, "Best for step<2>");
    assert_string_equal(shell("cat notes").out, "ran\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_that_work_in_place_cost_one_copy),
        cmocka_unit_test(variables_pointers_and_unwritten_words_are_made_again),
        cmocka_unit_test(what_no_replay_leaves_is_stored),
        cmocka_unit_test(a_result_that_is_not_stored_still_has_its_values),
        cmocka_unit_test(a_sweep_of_the_last_kernel_runs_the_program_once),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
