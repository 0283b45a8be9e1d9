// A lesson with several exercises, and what learners have kept from when it had one.
#include "base/json.h"
#include "tests/support/tmux.h"

#define KERNELS "\"$ROOT\"/kernels/slovak/"
#define WORK "cudalab/work/slovak/"

static bool is_done(const char *id) {
    const json_t *lessons = json_object_get(shell("cat cudalab/progress.json").json, "lessons");
    return json_is_true(json_object_get(json_object_get(lessons, id), "done"));
}

static void each_has_its_own_file_hints_and_progress(void **state) {
    (void)state;
    assert_has(shell("EDITOR=true cudalab edit slovak/01.atomic").out, WORK "01-histogram.atomic.cu");
    assert_has(shell("cudalab hint slovak/01.atomic").out, "Hint 1");
    assert_has(shell("cudalab hint slovak/01.private").out, "Hint 1");
    shell("cp " KERNELS "01-histogram.atomic.solution.cu " WORK "01-histogram.atomic.cu");
    assert_int_equal(shell("cudalab check slovak/01.atomic --backend %s", shell_backend()).code, 0);
    assert_int_equal(shell_run("slovak/01.atomic --variant yours --set n=100").code, 0);
    assert_true(is_done("slovak/01-histogram.atomic") && !is_done("slovak/01-histogram"));
    Ran ran = shell("cudalab check slovak/01.atomik");
    assert_has(ran.err, "unknown exercise \"atomik\"");
    assert_int_equal(ran.code, 2);

    start(140, 40, "slovak/01 --set n=100");
    press("t");
    see("Exercise 2 of 3");
    press("c");
    assert_null(strstr(see("atomicAdd(&counts[values[i]], 1);"), "own[values[i]]"));
    press("E E");
    assert_has(see("Passed all 4 cases"), "Exercise 1 of 3");
    press("E");
    wait_until("yours", false);
    press("l");
    see("1 of 3 exercises");
}

static void an_old_answer_and_its_progress_stay_the_main_exercises(void **state) {
    (void)state;
    shell("mkdir -p " WORK "; cp " KERNELS "01-histogram.solution.cu " WORK "01-histogram.cu");
    shell_write("cudalab/progress.json",
                "{\"format\": 1, \"lessons\": {\"slovak/01-histogram\": {\"done\": true, \"hints\": 2}}}");
    assert_has(shell("cudalab list").out, "✓ slovak/01-histogram");
    assert_has(shell("cudalab hint slovak/01").out, "Hint 3");
    assert_has(shell("cudalab check slovak/01 --backend %s", shell_backend()).out, "Passed all 6 cases");
    start(140, 40, "slovak/01 --set n=100");
    press("t");
    assert_has(see("Exercise 3 of 3"), "yours");
    press("c");
    assert_null(strstr(see("count_global"), "Hidden"));
}

static void handed_in_files_go_to_their_own_exercises(void **state) {
    (void)state;
    shell("mkdir in; cp " KERNELS "01-histogram.starter.cu in/01-histogram-final.cu; "
          "cp " KERNELS "01-histogram.atomic.solution.cu in/ada_01_histogram_atomic.cu");
    const char *table = shell("cudalab check --all in --csv --backend %s", shell_backend()).out;
    assert_has(table, "slovak/01-histogram.atomic,passed");
    assert_has(table, "slovak/01-histogram.private,missing");
    assert_has(table, "slovak/01-histogram,not started");
}

static void one_exercise_has_no_name(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"s/name: private/name: Atomic/", "a \"name\" that no other"},
        {"s/- name: private/-/", "a \"name\" that no other"},
        {"s/^  - task:/  - name: hot\\n    task:/", "main exercise has no \"name\""},
        {"s/name: private/name: ..\\/x/", "is no name"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_has(shell("mkdir -p p; sed '%s' \"$ROOT\"/lessons/slovak/01*.yaml >p/a.yaml; cudalab list --lessons p",
                         cases[i][0])
                       .err,
                   cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(each_has_its_own_file_hints_and_progress, stop),
        cmocka_unit_test_teardown(an_old_answer_and_its_progress_stay_the_main_exercises, stop),
        cmocka_unit_test(handed_in_files_go_to_their_own_exercises),
        cmocka_unit_test(one_exercise_has_no_name),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
