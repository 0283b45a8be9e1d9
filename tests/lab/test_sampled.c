// Large launches, of which the simulator runs a sample.
#include "base/json.h"
#include "tests/support/shell.h"

#include <math.h>

#define COPY "scale --lessons \"$ROOT/tests/fixtures/sampled_lessons\" --variant "
#define PRODUCT "matmul --lessons \"$ROOT/bench/sampling\" --variant "
#define OWN "\"$ROOT/tests/fixtures/sampled.cu\" --backend sim --json "

static const json_t *run(const char *arguments, const char *more) {
    Ran ran = shell("cudalab run %s %s --backend sim --json", arguments, more);
    assert_non_null(ran.json);
    return json_array_get(json_object_get(ran.json, "results"), 0);
}

static bool is_sampled(const json_t *result) {
    return json_is_true(json_object_get(result, "sampled"));
}

static const json_t *counters_of(const json_t *result) {
    return json_object_get(json_array_get(json_object_get(result, "launches"), 0), "counters");
}

static void a_sample_comes_near_the_full_run(void **state) {
    (void)state;
    static const char *const cases[] = {"italian/04 --variant naive --set n=7001", "italian/04 --variant tuned",
                                        PRODUCT "tiled --set n=900"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *sampled = run(cases[i], ""), *full = run(cases[i], "--full");
        assert_true(is_sampled(sampled) && !is_sampled(full));
        assert_string_equal(json_text_at(sampled, "verdict"), "correct");
        assert_has(json_text_at(sampled, "message"), "were checked");
        assert_has(json_text_at(full, "message"), "All ");
        assert_true(fabs(json_number_at(sampled, "time_us") / json_number_at(full, "time_us") - 1) < 0.05);
        assert_true(json_number_at(counters_of(sampled), "warp_instructions") ==
                    json_number_at(counters_of(full), "warp_instructions"));
    }
}

static void the_ranking_is_that_of_the_real_size(void **state) {
    (void)state;
    assert_true(json_number_at(run(PRODUCT "register-tiled", ""), "time_us") >
                json_number_at(run(PRODUCT "naive", ""), "time_us"));
    assert_true(2 * json_number_at(run(PRODUCT "register-tiled", "--set n=4096"), "time_us") <
                json_number_at(run(PRODUCT "naive", "--set n=4096"), "time_us"));
}

static void a_sample_shows_flaws(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"inside", "of those differ"},
                                           {"last", "first out[100000006]"},
                                           {"overrun", "in[100000007]"},
                                           {"race", "cannot be relied on"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *result = run(COPY "plain", arena_format(shell_arena(), "--set flaw=%s", cases[i][0]));
        assert_true(is_sampled(result));
        assert_string_not_equal(json_text_at(result, "verdict"), "correct");
        assert_has(json_text_at(result, "message"), cases[i][1]);
    }
}

static void elements_that_nobody_writes_do_not_pass(void **state) {
    (void)state;
    const json_t *result = run(COPY "plain", "--set flaw=gaps --set n=60000000");
    assert_false(is_sampled(result));
    assert_has(json_text_at(result, "message"), "never written");
    result = run(COPY "plain", "--set flaw=gaps --set n=2000000000");
    assert_string_equal(json_text_at(result, "verdict"), "unchecked");
    assert_has(json_text_at(result, "message"), "the grid writes 1,000,000,000 elements");
    result = run(COPY "plain", "--set flaw=twice --set n=2000000000");
    assert_string_equal(json_text_at(result, "verdict"), "unchecked");
}

static void what_is_small_or_joins_its_blocks_runs_in_full(void **state) {
    (void)state;
    assert_false(is_sampled(run(COPY "plain", "--set n=100000")));
    assert_true(is_sampled(run(COPY "plain", "--set n=60000000")));
    const json_t *result = run(COPY "atomic", "--set n=60000000");
    assert_false(is_sampled(result));
    assert_string_equal(json_text_at(result, "verdict"), "correct");
}

static void a_reference_of_the_lessons_own_runs_only_where_it_is_needed(void **state) {
    (void)state;
    shell("cp -r \"$ROOT/bench/sampling\" own; sed -i '/^check:/d' own/matmul.yaml; echo 'check: {output: c, relative: "
          "1e-4, "
          "reference: {source: naive.cu, block: [32, 8], grid: {cover: [n, n]}, steps: [{kernel: naive, args: [a, b, "
          "c, n]}]}}' >>own/matmul.yaml; "
          "cp own/matmul.cu own/naive.cu");
    const json_t *result = run("matmul --lessons own --variant tiled", "--set n=4000");
    assert_true(is_sampled(result));
    assert_string_equal(json_text_at(result, "verdict"), "correct");
    shell("sed -i 's/k < TILE/k < TILE - 1/' own/matmul.cu");
    result = run("matmul --lessons own --variant tiled", "--set n=4000");
    assert_true(is_sampled(result));
    assert_string_equal(json_text_at(result, "verdict"), "wrong");
}

static void a_quick_kernel_is_sampled_if_its_reference_is_slow(void **state) {
    (void)state;
    const json_t *result = run("ml/05 --variant mma", "--set n=1024 --set heads=16");
    assert_true(is_sampled(result));
    assert_string_equal(json_text_at(result, "verdict"), "correct");
    assert_false(is_sampled(run("ml/05 --variant mma", "--set n=64 --set heads=16")));
}

static void a_lesson_opens_at_the_size_of_its_text(void **state) {
    (void)state;
    const json_t *global = run("slovak/01 --variant global-atomics", "");
    assert_true(json_number_at(json_object_get(global, "params"), "n") == 1 << 24);
    assert_true(json_number_at(global, "time_us") >
                80 * json_number_at(run("slovak/01 --variant shared-atomics", ""), "time_us"));
}

static const json_t *own_result(Ran ran, size_t index, const char *verdict, bool sampled) {
    const json_t *result = json_array_get(json_object_get(ran.json, "results"), index);
    assert_string_equal(json_text_at(result, "verdict"), verdict);
    assert_int_equal(is_sampled(result), sampled);
    return result;
}

static void a_changed_launch_of_a_program_is_sampled_where_that_tells(void **state) {
    (void)state;
    Ran ran = shell("cudalab run " OWN "--set block=128");
    assert_has(json_text_at(own_result(ran, 0, "correct", true), "message"), "were checked against");
    own_result(ran, 1, "correct", true);
    assert_has(json_text_at(own_result(ran, 2, "wrong", true), "message"), "The first is out[0]");
    assert_has(json_text_at(own_result(ran, 3, "wrong", false), "message"), "524,288 of the");
    assert_has(json_text_at(own_result(ran, 4, "wrong", false), "message"), "8,192 of the");
    own_result(ran, 5, "correct", false);
    own_result(ran, 6, "correct", false);
    own_result(shell("cudalab run " OWN "--variant plain"), 0, "correct", false);
    own_result(shell("cudalab run " OWN "--variant plain --set block=128 --full"), 0, "correct", false);
    own_result(shell("cudalab run " OWN "--variant plain --set block=128 --set grid=8191"), 0, "wrong", false);
}

static void a_sweep_of_a_program_runs_its_best_in_full(void **state) {
    (void)state;
    Ran ran = shell("cudalab sweep " OWN "--variant plain --over block=128,512");
    assert_string_equal(json_text_at(own_result(ran, 0, "correct", false), "rank"), "best");
    own_result(ran, 1, "correct", true);
    own_result(shell("cudalab run " OWN "--variant rare --set block=512"), 0, "correct", true);
    ran = shell("cudalab sweep " OWN "--variant rare --over block=512,1024");
    for (size_t i = 0; i < 2; i++)
        assert_string_equal(json_text_at(own_result(ran, i, "wrong", false), "rank"), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_comes_near_the_full_run),
        cmocka_unit_test(the_ranking_is_that_of_the_real_size),
        cmocka_unit_test(a_sample_shows_flaws),
        cmocka_unit_test(elements_that_nobody_writes_do_not_pass),
        cmocka_unit_test(what_is_small_or_joins_its_blocks_runs_in_full),
        cmocka_unit_test(a_reference_of_the_lessons_own_runs_only_where_it_is_needed),
        cmocka_unit_test(a_quick_kernel_is_sampled_if_its_reference_is_slow),
        cmocka_unit_test(a_lesson_opens_at_the_size_of_its_text),
        cmocka_unit_test(a_changed_launch_of_a_program_is_sampled_where_that_tells),
        cmocka_unit_test(a_sweep_of_a_program_runs_its_best_in_full),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
