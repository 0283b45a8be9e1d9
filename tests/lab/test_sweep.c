// cudalab sweep.
#include "base/json.h"
#include "tests/support/tmux.h"

#define LESSONS "--lessons \"$ROOT/tests/fixtures/sweep_lessons\" "
#define OVERRIDDEN LESSONS "overridden "
#define KNOBS LESSONS "knobs "

static Ran sweep(const char *arguments) {
    return shell("cudalab sweep --backend sim %s", arguments);
}

static const json_t *result_at(Ran ran, size_t index) {
    return json_array_get(json_object_get(ran.json, "results"), index);
}

static void several_ranges_make_a_grid_with_the_times_of_run(void **state) {
    (void)state;
    Ran ran = sweep(KNOBS "--over block=32,256 --over n=1000,2^16,2^17 --set each=2 --json");
    assert_int_equal(ran.code, 0);
    assert_int_equal(json_array_size(json_object_get(ran.json, "results")), 2 * 3 * 3);
    assert_true(json_is_true(json_object_get(ran.json, "complete")));
    const json_t *point = result_at(ran, 12),
                 *alone = result_of(
                     shell("cudalab run --backend sim " KNOBS "--set block=256 --set n=2^16 --set each=2 --json"),
                     "copy");
    assert_true(json_equal(json_object_get(point, "params"), json_object_get(alone, "params")));
    assert_true(json_number_at(point, "time_us") > 0);
    assert_true(json_number_at(point, "time_us") == json_number_at(alone, "time_us"));
    assert_int_equal(json_number_at(json_object_get(point, "point"), "n"), 65536);
}

static void csv_has_a_row_for_each_variant_and_point(void **state) {
    (void)state;
    Ran ran = sweep(KNOBS "--over ' shift = -1, min(1,2), -1,' --over 'block=96 ,' '64 x 64' --variant masked --csv");
    assert_true(text_starts(ran.out, "shift,block,variant,verdict,time_us,time_kind,"));
    assert_has(ran.out, "\r\n-1,96,masked,wrong,");
    assert_has(ran.out, "\r\n1,64x64,masked,error,,estimated,,,,,64x64,\"block 64x64 is refused");
    int rows = 0;
    for (const char *at = ran.out; (at = strstr(at, "\r\n")); at++)
        rows++;
    assert_int_equal(rows, 1 + 4);
    assert_int_equal(ran.code, 1);
    assert_string_equal(ran.err, "");
    assert_has(sweep(KNOBS "--over block=32 --variant fixed --csv").out, ",,64,,block\r\n");
}

static void the_best_is_correct_and_fair_to_the_work(void **state) {
    (void)state;
    const char *text = sweep(KNOBS "--over block=8,96,128,256,2048").out;
    assert_has(text, "Best for masked: block=256, ~");
    assert_has(text, "No clear difference: 128.");
    assert_has(text, "! illegal  block 2048 is refused");
    assert_has(text, "block is unused: fixed keeps its own launch");
    assert_has(text, "estimated for an H100");
    assert_has(sweep(KNOBS "--variant fixed --over seed=1,2").out, "Best for fixed: seed=");
    text = sweep(KNOBS "--variant copy --over n=64,2^18").out;
    assert_has(text, "Best for copy: n=2^18");
    assert_has(text, "bandwidth decides");
    text = sweep(KNOBS "--variant copy --over each=64,1").out;
    assert_has(text, "Best for copy: each=1, ~");
    assert_null(strstr(text, "bandwidth decides"));
    text = sweep(KNOBS "--variant copy --over block=8,128 --over n=2^16,2^17").out;
    assert_has(text, "Best for copy: block=128 n=65536");
    assert_has(text, "Best for copy: block=128 n=2^17");
    assert_has(sweep(LESSONS "stuck --over n=64,128").out, "none, as the points differ in work");
    assert_has(sweep(KNOBS "--variant masked --over block=96").out, "none, as no point is surely correct");
}

// For each point, the first letter of its rank or "-", and its unused settings.
static const char *ranks_of(const char *variant, const char *ranges) {
    Ran ran = sweep(arena_format(shell_arena(), OVERRIDDEN "--json --variant %s %s", variant, ranges));
    const char *all = "";
    for (size_t i = 0; result_at(ran, i); i++) {
        const json_t *rank = json_object_get(result_at(ran, i), "rank"),
                     *unused = json_object_get(result_at(ran, i), "unused");
        all = arena_format(shell_arena(), "%s%s%.1s", all, i ? " " : "",
                           json_is_null(rank) ? "-" : json_string_value(rank));
        for (size_t k = 0; k < json_array_size(unused); k++)
            all = arena_format(shell_arena(), "%s,%s", all, json_string_value(json_array_get(unused, k)));
    }
    return all;
}

static void a_setting_that_the_steps_override_is_unused_and_not_ranked(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"own_launch", "--over block=32,128,2048", "-,block -,block -,block"},
        {"own_launch", "--over block.x=32,128 --set n=1024", "-,block.x -,block.x"},
        {"own_launch", "--over grid=auto,7", "-,grid -,grid"},
        {"own_launch", "--over shared=0,1024 --over block=32,64",
         "-,shared,block -,shared,block -,shared,block -,shared,block"},
        {"own_launch", "--over block=32,128 --over n=64,2^16", "-,block b,block -,block b,block"},
        {"own_block", "--over block=32,64", "-,block -,block"},
        {"own_block", "--over grid=1024,2^16", "b -"},
        {"own_grid", "--over grid=1,2", "-,grid -,grid"},
        {"half_block", "--over block=4,256", "- b"},
        {"half_block", "--over shared=0,48000 --set block=16", "b -"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(ranks_of(cases[i][0], cases[i][1]), cases[i][2]);
    const char *text = sweep(OVERRIDDEN "--over block=32,64").out;
    assert_has(text, "block is unused: own_launch runs the same at each value. Its values are not ranked.");
    assert_has(text, "block is unused: own_block sets its own block, and only its grid changes.");
    assert_null(strstr(text, "Best for own_launch"));
    assert_null(strstr(text, "Best for own_block"));
    assert_has(text, "Best for own_grid: block=");
    text = sweep(OVERRIDDEN "--variant own_launch --over block=32,128 --over n=64,2^16").out;
    assert_has(text, "Best for own_launch: n=65536, ");
    assert_null(strstr(strstr(text, "Best for") + 1, "Best for"));
    assert_has(sweep(OVERRIDDEN "--variant own_launch --over block=32,128 --csv").out, ",,64,,block\r\n");
}

static void bad_ranges_are_refused_with_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "--over block="},
        {"--over block", "NAME=V1,V2"},
        {"--over block=", "no values"},
        {"--over block=,", "no values"},
        {"--over blok=1", "block"},
        {"--over 'block=32 64'", "commas between them"},
        {"--over n=1,000", "without them"},
        {"--over n=5,2^30", "is refused"},
        {"--over n=1 --over n=2", "swept twice"},
        {"--over block=1 --over block.y=2", "swept twice"},
        {"--over n=1,2 --set ' n = 3'", "leave out one"},
        {"--over n=1 --csv --json", "choose one"},
        {"--over n=$(seq -s, 100) --over block=$(seq -s, 100)", "too many points"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = sweep(arena_format(shell_arena(), KNOBS "%s", cases[i][0]));
        assert_has(ran.err, cases[i][1]);
        assert_int_equal(ran.code, 2);
        assert_string_equal(ran.out, "");
    }
}

static void programs_are_swept_too(void **state) {
    (void)state;
    Ran ran = sweep("turkish/06 --over block=32,64 --json");
    assert_string_equal(json_text_at(result_at(ran, 0), "verdict"), "correct");
    assert_true(json_array_size(json_object_get(result_at(ran, 0), "copies")) > 0);
    assert_int_equal(ran.code, 0);
}

static void a_terminal_shows_progress_and_control_c_prints_what_is_done(void **state) {
    (void)state;
    start(80, 24, LESSONS "stuck");
    quit_lab();
    command("clear; cudalab sweep --backend sim --timeout 600 " LESSONS
            "stuck --over block=32,64,256,512; echo status-$?");
    see("] 2 of 4  stuck at block=256");
    press("C-c");
    const char *text = see("status-130");
    assert_has(text, "64     stuck    ✓ correct");
    assert_has(text, "stopped after 2 of 4 runs");
    assert_null(strstr(text, "] 2 of 4"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(several_ranges_make_a_grid_with_the_times_of_run),
        cmocka_unit_test(csv_has_a_row_for_each_variant_and_point),
        cmocka_unit_test(the_best_is_correct_and_fair_to_the_work),
        cmocka_unit_test(a_setting_that_the_steps_override_is_unused_and_not_ranked),
        cmocka_unit_test(bad_ranges_are_refused_with_the_cause),
        cmocka_unit_test(programs_are_swept_too),
        cmocka_unit_test_teardown(a_terminal_shows_progress_and_control_c_prints_what_is_done, stop),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
