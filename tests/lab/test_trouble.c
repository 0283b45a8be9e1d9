// Launches that are refused and kernels that misbehave, on the back end under test.
#include "base/json.h"
#include "tests/support/shell.h"

static const json_t *first_finding(const json_t *result) {
    return json_array_get(json_object_get(result, "findings"), 0);
}

static void assert_result(Ran ran, const char *variant, const char *verdict, const char *finding, const char *words) {
    const json_t *result = result_of(ran, variant);
    assert_has(json_text_at(result, "message"), words);
    assert_string_equal(json_text_at(result, "verdict"), verdict);
    assert_string_equal(json_text_at(first_finding(result), "kind"), finding);
}

static void illegal_launches_name_the_limit(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"block=2048", "limit is 1024 threads"},
        {"block=0", "minimum is 1"},
        {"block=1x1x65", "limit is 64 threads along z"},
        {"block=32x33", "limit is 1024 threads a block"},
        {"block=2^32+256", "limit is 1024"},
        {"grid=0", "minimum is 1"},
        {"grid=1x65536", "limit is 65535 blocks along y"},
        {"grid=2^31", "limit is 2147483647"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = shell_run("histogram --variant shared-atomics --set n=1000 --set %s", cases[i][0]);
        assert_result(ran, "shared-atomics", "error", "invalid-launch", cases[i][1]);
        assert_int_equal(ran.code, 1);
    }
    assert_int_equal(shell_run("histogram --variant shared-atomics --set n=1000 --set grid=2 --set bins=12288").code,
                     0);
    assert_int_equal(shell_run("vector-sum --variant your-block --set n=10 --set block=1x1x64").code, 0);
}

static void too_much_shared_memory_names_the_limit(void **state) {
    (void)state;
    shell("mkdir -p greedy");
    shell_write("greedy/sum.yaml", "{format: 1, title: Sum, theory: Sum., source: italian/01-vector-sum.cu, block: 1,\n"
                                   "grid: {cover: 1}, check: {reference: add, inputs: [a, a], output: c},\n"
                                   "buffers: {a: {type: f32, count: 1, fill: uniform}, c: {type: f32, count: 1}},\n"
                                   "variants: [{name: greedy,\n"
                                   "steps: [{kernel: vector_sum, args: [a, a, c, 1], shared: 49156}]}]}\n");
    Ran ran = shell_run("sum --lessons greedy");
    assert_result(ran, "greedy", "error", "invalid-launch", "limit is 49152 bytes");
    assert_int_equal(ran.code, 1);
}

static void a_small_grid_is_wrong_and_says_what_it_covers(void **state) {
    (void)state;
    Ran ran = shell_run("vector-sum --set n=5000 --set grid=4");
    assert_result(ran, "your-block", "wrong", "", "3,976 of 5,000 elements differ: 3,976 never written, first c[1024]");
    assert_result(ran, "your-block", "wrong", "", "These threads cover only 1,024 of the 5,000 elements");
    assert_result(ran, "block-32", "correct", "", "All 5,000");
    assert_int_equal(ran.code, 1);
    ran = shell_run("matrix-sum --set width=100 --set height=50 --set grid=7x2");
    assert_result(ran, "your-block", "wrong", "", "never written, first c[32][0]");
    assert_result(ran, "your-block", "wrong", "", "cover only 3,200 of the 5,000");
}

static void a_size_beyond_memory_is_refused(void **state) {
    (void)state;
    Ran ran = shell_run("vector-sum --set n=2^40 --variant your-block");
    assert_result(ran, "your-block", "error", "", "12.0 TiB of device memory");
    assert_int_equal(ran.code, 1);
}

static void every_failure_is_reported_and_the_next_run_works(void **state) {
    (void)state;
    Ran ran = shell_run("trouble --lessons \"$ROOT/tests/fixtures/lessons\" --timeout 2");
    assert_result(ran, "before", "correct", "", "All 1,000");
    assert_result(ran, "uncompilable", "error", "",
                  "uncompilable.cu(2): error: identifier \"undeclared\" is undefined");
    assert_result(ran, "unbounded", "error", "out-of-bounds", "writes out[1000], past its end");
    assert_result(ran, "wild", "error", "out-of-bounds", "");
    assert_result(ran, "between", "correct", "", "All 1,000");
    assert_result(ran, "endless", "error", "hang", "time-out after 2 s");
    assert_result(ran, "nan", "wrong", "", "3 of 1,000 elements differ: 1 wrong, first out[7]: got nan");
    assert_result(ran, "nan", "wrong", "", "2 never written, first out[998]");
    assert_result(ran, "after", "correct", "", "All 1,000");
    assert_string_equal(json_text_at(result_of(ran, "chatter"), "output"),
                        "thread 0 ␛]0;title␇␛[2J�\nthread 1 ␛]0;title␇␛[2J�\n");
    if (text_is(shell_backend(), "sim")) {
        assert_string_equal(json_text_at(first_finding(result_of(ran, "unbounded")), "file"), "trouble.cu");
        assert_int_equal(json_number_at(first_finding(result_of(ran, "unbounded")), "line"), 9);
        assert_int_equal(json_number_at(first_finding(result_of(ran, "endless")), "line"), 19);
    }
    assert_int_equal(ran.code, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(illegal_launches_name_the_limit),
        cmocka_unit_test(too_much_shared_memory_names_the_limit),
        cmocka_unit_test(a_small_grid_is_wrong_and_says_what_it_covers),
        cmocka_unit_test(a_size_beyond_memory_is_refused),
        cmocka_unit_test(every_failure_is_reported_and_the_next_run_works),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
