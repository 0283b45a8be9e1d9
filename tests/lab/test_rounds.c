// Launches that repeat while their kernel sets a flag, that make inputs, or that are cooperative, on the back end under
// test.
#include "base/json.h"
#include "tests/support/shell.h"

// Each launch brings the count one nearer to the goal, so the result is right only if it is taken from the last one.
static const char KERNEL[] = "__global__ void climb(const int *goal, const int *count, int *next, int *more) {\n"
                             "    *next = *count + 1;\n"
                             "    if (*next < *goal)\n"
                             "        *more = 1;\n"
                             "}\n";

static Ran climb(int goal, const char *repeat, const char *later_step, const char *output) {
    shell("mkdir -p mine");
    shell_write("mine/climb.cu", KERNEL);
    shell_write("mine/climb.yaml",
                arena_format(shell_arena(),
                             "format: 1\ntitle: Climb\ntheory: Text.\nsource: climb.cu\nblock: 1\ngrid: {auto: 1}\n"
                             "buffers:\n"
                             "  goal: {type: i32, count: 1, fill: {kind: index, low: %d}}\n"
                             "  count: &one {type: i32, count: 1}\n"
                             "  next: *one\n  more: *one\n  total: *one\n"
                             "  pair: {type: i32, count: 2}\n"
                             "variants:\n"
                             "  - name: plain\n"
                             "    steps:\n"
                             "      - zero: count\n"
                             "      - {kernel: climb, args: [goal, count, next, more], repeat: {%s}}\n"
                             "%s"
                             "check: {reference: copy, inputs: [goal], output: %s}\n",
                             goal, repeat, later_step, output));
    return shell("cudalab run climb --lessons mine --backend %s --json", shell_backend());
}

static const char USUAL[] = "while_set: more, at_most: 40, swap: [count, next]";

static size_t launches_of(Ran ran) {
    return json_array_size(json_object_get(result_of(ran, "plain"), "launches"));
}

static void the_data_decides_how_many_launches_there_are(void **state) {
    (void)state;
    static const int goals[] = {1, 2, 7, 40};
    for (size_t i = 0; i < COUNT_OF(goals); i++) {
        Ran ran = climb(goals[i], USUAL, "", "count");
        assert_string_equal(json_text_at(result_of(ran, "plain"), "verdict"), "correct");
        assert_int_equal(launches_of(ran), goals[i]);
    }
}

static void like_launches_are_counted_and_not_listed(void **state) {
    (void)state;
    climb(37, USUAL, "", "count");
    Ran ran = shell("cudalab run climb --lessons mine --backend %s", shell_backend());
    assert_has(ran.out, "the first of 37 such launches in a row");
}

static void later_steps_see_the_buffers_as_they_were_left(void **state) {
    (void)state;
    for (int goal = 3; goal <= 4; goal++)
        assert_int_equal(climb(goal, USUAL, "      - {host: sum, from: count, count: 1, to: total}\n", "total").code,
                         0);
}

static void the_copies_of_the_flag_are_in_the_time(void **state) {
    (void)state;
    Ran tested = climb(40, USUAL, "", "count"),
        planned = climb(40, "with: i, from: 0, while: i < 40, then: i + 1, swap: [count, next]", "", "count");
    assert_int_equal(launches_of(planned), launches_of(tested));
    assert_true(json_number_at(result_of(tested, "plain"), "time_us") >
                1.5 * json_number_at(result_of(planned, "plain"), "time_us"));
}

static void a_flag_that_stays_set_is_an_error(void **state) {
    (void)state;
    Ran ran = climb(41, USUAL, "", "count");
    assert_string_equal(json_text_at(result_of(ran, "plain"), "verdict"), "error");
    assert_has(ran.out, "The flag more is still set after launch 40");
    assert_int_equal(ran.code, 1);
}

static void a_repeat_that_cannot_work_gets_its_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"while_set: more", "is missing"},
        {"while_set: more, at_most: 5, from: 1", "from"},
        {"while_set: more, at_most: 0", "must be at least 1"},
        {"while_set: more, at_most: 4097", "from 1 to 4096"},
        {"while_set: pair, at_most: 5", "must have one element"},
        {"while_set: more, at_most: 5, swap: [count, pair]", "one type and shape"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = climb(3, cases[i][0], "", "count");
        const char *said = arena_format(shell_arena(), "%s%s", ran.out, ran.err);
        assert_has(said, cases[i][1]);
        assert_has(said, "climb.yaml:18:");
        assert_int_not_equal(ran.code, 0);
    }
}

// `add` puts a number onto out[0], which must end as 10.
static Ran run_steps(const char *steps) {
    shell("mkdir -p mine");
    shell_write("mine/steps.cu",
                "#include <cooperative_groups.h>\n"
                "__global__ void set(int *to, int value) { *to = value; }\n"
                "__global__ void copy(const int *from, int *to) { *to = *from; }\n"
                "__global__ void add(int *to, int round, int *more) { *to += round; *more = round < 4; }\n"
                "__global__ void relay(int *via, int *to) {\n"
                "    if (blockIdx.x == 2) *via = 10;\n"
                "    cooperative_groups::this_grid().sync();\n"
                "    if (blockIdx.x == 0) *to = *via;\n"
                "}\n");
    shell_write("mine/steps.yaml", arena_format(shell_arena(),
                                                "format: 1\ntitle: Steps\nsource: steps.cu\nblock: 1\ngrid: {auto: 1}\n"
                                                "buffers:\n"
                                                "  ten: {type: i32, count: 1, fill: {kind: index, low: 10}}\n"
                                                "  via: {type: i32, count: 1}\n"
                                                "  out: {type: i32, count: 1}\n"
                                                "variants: [{name: plain, steps: [%s]}]\n"
                                                "check: {reference: copy, inputs: [ten], output: out}\n",
                                                steps));
    return shell("cudalab run steps --lessons mine --backend %s --json", shell_backend());
}

static void a_kernel_can_learn_the_number_of_its_round(void **state) {
    (void)state;
    Ran ran =
        run_steps("{zero: out}, {kernel: add, args: [out, k, via], repeat: {while_set: via, at_most: 9, with: k}}");
    assert_int_equal(ran.code, 0);
    assert_int_equal(launches_of(ran), 4);
}

static void a_setup_launch_makes_an_input_and_is_not_listed(void **state) {
    (void)state;
    Ran ran = run_steps("{kernel: set, args: [via, 10], setup: true}, {kernel: copy, args: [via, out]}");
    assert_int_equal(ran.code, 0);
    assert_int_equal(launches_of(ran), 1);
    ran = run_steps("{zero: out}, {kernel: set, args: [via, 10], setup: true}, {kernel: copy, args: [via, out]}");
    assert_int_equal(ran.code, 2);
    assert_has(ran.out, "come first");
}

static void a_cooperative_grid_synchronises_or_is_refused(void **state) {
    (void)state;
    assert_int_equal(run_steps("{kernel: relay, args: [via, out], grid: 3, cooperative: true}").code, 0);
    Ran ran = run_steps("{kernel: relay, args: [via, out], grid: 100000, cooperative: true}");
    assert_int_equal(ran.code, 1);
    assert_has(ran.out, "can be resident at once");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_data_decides_how_many_launches_there_are),
        cmocka_unit_test(like_launches_are_counted_and_not_listed),
        cmocka_unit_test(later_steps_see_the_buffers_as_they_were_left),
        cmocka_unit_test(the_copies_of_the_flag_are_in_the_time),
        cmocka_unit_test(a_flag_that_stays_set_is_an_error),
        cmocka_unit_test(a_kernel_can_learn_the_number_of_its_round),
        cmocka_unit_test(a_setup_launch_makes_an_input_and_is_not_listed),
        cmocka_unit_test(a_cooperative_grid_synchronises_or_is_refused),
        cmocka_unit_test(a_repeat_that_cannot_work_gets_its_line),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
