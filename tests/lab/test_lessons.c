// The lessons with the course's large sizes, through `cudalab run`, at the default sizes of the back end under test.
#include "base/json.h"
#include "tests/support/shell.h"

static const struct {
    const char *id, *odd_block, *odd_size, *tiny;
} course[] = {
    {"italian/01-vector-sum", "100", "n=100003", "n=1"},
    {"italian/02-matrix-sum", "10x7", "width=333 --set height=71", "width=1 --set height=1"},
    {"italian/03-transpose", "10x7", "n=333", "n=1"},
    {"italian/04-shared-transpose", "10x7", "n=333", "n=1"},
    {"italian/05-reduction", "100", "n=100003", "n=1"},
    {"slovak/01-histogram", "100", "n=100003", "n=1"},
    {"slovak/02-reduction", "100", "n=100003", "n=1"},
    {"slovak/03-warp-shuffle", "100", "rows=77 --set columns=1001", "rows=1 --set columns=1"},
};

// Exactly the variant named in `wrong` is wrong.
static void assert_verdicts(const char *id, const char *settings, const char *wrong) {
    Ran ran = shell_run("%s %s", id, settings);
    const json_t *results = json_object_get(ran.json, "results");
    assert_true(json_array_size(results) >= 2);
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        const char *wanted = text_word_index(wrong, json_text_at(result, "variant")) >= 0 ? "wrong" : "correct";
        if (!text_is(json_text_at(result, "verdict"), wanted) || !text_is(json_text_at(result, "expected"), wanted))
            fail_msg("%s %s: %s should be %s:\n%s", id, settings, json_text_at(result, "variant"), wanted, ran.out);
        if (text_is(wanted, "correct"))
            assert_int_equal(json_array_size(json_object_get(result, "findings")), 0);
        assert_true(json_number_at(result, "time_us") > 0);
    }
    assert_string_equal(json_text_at(ran.json, "backend"), shell_backend());
    assert_int_equal(ran.code, 0);
}

static const char *set(const char *assignments) {
    return arena_format(shell_arena(), "--set %s", assignments);
}

static void at_the_defaults(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(course); i++)
        assert_verdicts(course[i].id, "", "unprotected");
}

static void at_odd_blocks(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(course); i++) {
        assert_verdicts(course[i].id, "--set block=100", "unprotected warp-per-row");
        assert_verdicts(course[i].id,
                        arena_format(shell_arena(), "--set block=%s --set %s", course[i].odd_block, course[i].odd_size),
                        "unprotected warp-per-row");
    }
}

static void at_sizes_that_are_no_multiple_of_the_block(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(course); i++) {
        assert_verdicts(course[i].id, set(course[i].odd_size), "unprotected");
        assert_verdicts(course[i].id, set(course[i].tiny), "");
    }
}

static void the_analysis_changes_no_output(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(course); i++) {
        const json_t *results =
            json_object_get(shell_run("%s --set %s", course[i].id, course[i].odd_size).json, "results");
        Ran off = shell_run("%s --set %s --no-analysis", course[i].id, course[i].odd_size);
        for (size_t r = 0; r < json_array_size(results); r++) {
            const json_t *with = json_array_get(results, r), *without = result_of(off, json_text_at(with, "variant"));
            if (!text_is(json_text_at(with, "expected"), "correct"))
                continue;
            assert_string_equal(json_text_at(with, "verdict"), json_text_at(without, "verdict"));
            assert_string_equal(json_text_at(with, "output"), json_text_at(without, "output"));
            // A sum of floats by atomics depends on their order, and its message has all the digits.
            if (!text_is(course[i].id, "slovak/02-reduction"))
                assert_string_equal(json_text_at(with, "message"), json_text_at(without, "message"));
        }
    }
}

static void only_the_grid_stride_loop_survives_a_small_grid(void **state) {
    (void)state;
    Ran ran = shell_run("histogram --set n=10000 --set grid=3 --set data=skewed");
    assert_string_equal(json_text_at(result_of(ran, "shared-atomics"), "verdict"), "correct");
    assert_string_equal(json_text_at(result_of(ran, "global-atomics"), "verdict"), "wrong");
    assert_has(json_text_at(result_of(ran, "global-atomics"), "message"), "cover only 768 of the 10,000 values");
    assert_int_equal(ran.code, 1);
}

static void relaunching_goes_on_until_one_sum_is_left(void **state) {
    (void)state;
    Ran ran = shell_run("italian/05 --set n=1000 --set block=4 --variant relaunch");
    const json_t *launches = json_object_get(result_of(ran, "relaunch"), "launches");
    const json_int_t grids[] = {250, 63, 16, 4, 1};
    assert_int_equal(json_array_size(launches), COUNT_OF(grids));
    for (size_t i = 0; i < COUNT_OF(grids); i++)
        assert_int_equal(json_integer_value(json_array_get(json_object_get(json_array_get(launches, i), "grid"), 0)),
                         grids[i]);
    assert_int_equal(ran.code, 0);

    ran = shell_run("italian/05 --set n=1000 --set block=1");
    assert_string_equal(json_text_at(result_of(ran, "relaunch"), "expected"), "error");
    assert_string_equal(json_text_at(result_of(ran, "atomic"), "verdict"), "correct");
    assert_int_equal(ran.code, 0);
}

// Sizes that leave elements over from a load of 16 bytes, cut a tile or a batch short, or need several slices of bins.
static void tuned_is_right_at_awkward_sizes(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"italian/01", "n=3"},
        {"italian/01", "n=1025"},
        {"italian/01", "n=2046"},
        {"italian/04", "n=3"},
        {"italian/04", "n=65"},
        {"italian/04", "n=68"},
        {"italian/04", "n=130"},
        {"slovak/01", "n=3 --set bins=1"},
        {"slovak/01", "n=16385 --set bins=12288"},
        {"slovak/01", "n=50002 --set bins=12289"},
        {"slovak/01", "n=700001 --set bins=65536"},
        {"slovak/02", "n=3"},
        {"slovak/02", "n=5"},
        {"slovak/02", "n=4102"},
        {"slovak/03", "rows=3 --set columns=255"},
        {"slovak/03", "rows=3 --set columns=2049"},
        {"slovak/03", "rows=3 --set columns=2^15"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = shell_run("%s --variant tuned --set %s", cases[i][0], cases[i][1]);
        if (ran.code || !text_is(json_text_at(result_of(ran, "tuned"), "verdict"), "correct"))
            fail_msg("%s %s:\n%s", cases[i][0], cases[i][1], ran.out);
    }
}

static void the_libraries_benchmark_is_skipped_without_a_gpu(void **state) {
    (void)state;
    Ran ran = shell("CUDA_VISIBLE_DEVICES= BUILD=$(dirname \"$(command -v cudalab)\") \"$ROOT/bench/libraries.sh\"");
    assert_has(ran.out, "skipped");
    assert_has(ran.out, "no GPU can be used");
    assert_int_equal(ran.code, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_the_defaults),
        cmocka_unit_test(at_odd_blocks),
        cmocka_unit_test(at_sizes_that_are_no_multiple_of_the_block),
        cmocka_unit_test(the_analysis_changes_no_output),
        cmocka_unit_test(only_the_grid_stride_loop_survives_a_small_grid),
        cmocka_unit_test(relaunching_goes_on_until_one_sum_is_left),
        cmocka_unit_test(tuned_is_right_at_awkward_sizes),
        cmocka_unit_test(the_libraries_benchmark_is_skipped_without_a_gpu),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
