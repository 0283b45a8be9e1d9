// A worker's answers with impossible numbers. tests/fuzz/event.c draws what is let through.
#include "lab/runner.h"
#include "tests/support/shell.h"

static Result result_of_fields(const char *fields) {
    Result result = {.state = RESULT_RUNNING};
    Runner runner = {.jobs = {&result}, .busy = true};
    json_t *event = json_loads(
        arena_format(shell_arena(), "{\"event\": \"result\", \"verdict\": \"correct\", %s}", fields), 0, NULL);
    assert_non_null(event);
    runner_receive(&runner, event);
    json_decref(event);
    assert_false(runner.busy);
    return result;
}

static void an_impossible_number_makes_an_error_that_names_it(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"\"launches\": [{\"kernel\": \"k\", \"grid\": [0, 1, 1], \"block\": [32, 1, 1]}]", "grid"},
        {"\"launches\": [{\"kernel\": \"k\", \"grid\": [1, 1, 1]}]", "block"},
        {"\"launches\": [{\"kernel\": \"k\", \"grid\": [1, 1, 1], \"block\": [64, 32, 1]}]", "block"},
        {"\"launches\": [{\"kernel\": \"k\", \"grid\": [1, 1, 1], \"block\": [1, 1, 1], \"counters\": {\"votes\": "
         "-1}}]",
         "votes"},
        {"\"copies\": [{\"kind\": \"host-to-device\", \"bytes\": \"many\"}]", "bytes"},
        {"\"findings\": [{\"kind\": \"race\", \"line\": 1e30}]", "line"},
        {"\"findings\": [{\"kind\": \"bad luck\"}]", "kind"},
        {"\"picture\": {\"windows\": [{\"cells\": [[0, 1]]}]}", "windows"},
        {"\"picture\": {\"steps\": [{\"kind\": \"load\", \"lanes\": -1}]}", "lanes"},
        {"\"code\": 256", "code"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Result result = result_of_fields(cases[i][0]);
        assert_int_equal(result.verdict, VERDICT_ERROR);
        assert_int_equal(result.exit_code, ERROR_UNAVAILABLE);
        assert_has(text_string(&result.message), arena_format(shell_arena(), "damaged: its \"%s\"", cases[i][1]));
        result_clear(&result);
    }
}

static void the_largest_launch_and_any_value_are_believed(void **state) {
    (void)state;
    Result result = result_of_fields(
        "\"launches\": [{\"kernel\": \"k\", \"grid\": [2147483647, 65535, 65535], \"block\": [1024, 1, 1], "
        "\"registers\": null}], \"picture\": {\"steps\": [{\"kind\": \"load\", \"fault\": \"\", \"array\": \"a\", "
        "\"holders\": \"\", \"values\": [-1e300]}]}");
    assert_int_equal(result.verdict, VERDICT_CORRECT);
    assert_int_equal(result.launches.count, 1);
    assert_true(result.trace.steps.items->values->items[0].real == -1e300);
    result_clear(&result);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_impossible_number_makes_an_error_that_names_it),
        cmocka_unit_test(the_largest_launch_and_any_value_are_believed),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
