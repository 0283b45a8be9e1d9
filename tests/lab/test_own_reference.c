// References that a lesson brings along.
#include "base/json.h"
#include "tests/support/shell.h"

#define PACK " --lessons \"$ROOT/tests/fixtures/reference_lessons\" --trust "

static const char *said(Ran ran, const char *variant, const char *verdict) {
    assert_string_equal(json_text_at(result_of(ran, variant), "verdict"), verdict);
    return json_text_at(result_of(ran, variant), "message");
}

static void it_keeps_its_own_launch_and_leaves_nothing_behind(void **state) {
    (void)state;
    Ran ran = shell_run("bytes" PACK "--set block=7");
    assert_has(said(ran, "plain", "correct"), "All 2,048 elements match");
    assert_has(said(ran, "idle", "wrong"), "never written");
    assert_int_equal(json_array_size(json_object_get(result_of(ran, "plain"), "launches")), 1);
    assert_has(said(shell_run("bytes" PACK "--set grid=1"), "plain", "wrong"), "cover only 64");
}

static void its_flaws_are_the_lessons(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"overruns", "out"},
                                           {"races", "bytes.reference.cu:"},
                                           {"skips", "never writes 1 of the 2,048 elements of out, first number 7"},
                                           {"spins --timeout 1", "time-out"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = shell_run("bytes" PACK "--variant plain --set flaw=%s", cases[i][0]);
        assert_int_equal(ran.code, 2);
        assert_has(said(ran, "plain", "error"), "bytes.yaml:17: the lesson's reference fails");
        assert_has(said(ran, "plain", "error"), cases[i][1]);
        assert_int_equal(json_array_size(json_object_get(result_of(ran, "plain"), "findings")), 0);
    }
}

static void no_answer_is_failed_for_it(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"s/i < n/i < n - 1/", "never writes"},
                                           {"s/int i =/int i/", "does not compile"},
                                           {"s/saxpy_reference/other/", "saxpy_reference"},
                                           {"s/+ y.i./* 0.0 \\/ 0.0/", "NaN"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell("rm -rf p; cp -r \"$ROOT/assets/pack\" p; sed -i '%s' p/*.reference.cu", cases[i][0]);
        Ran ran = shell("cudalab check saxpy --file p/*.solution.cu --lessons p --backend %s", shell_backend());
        assert_int_equal(ran.code, 2);
        assert_has(ran.err, "the lesson's reference fails");
        assert_has(ran.err, cases[i][1]);
        assert_int_equal(shell("cudalab verify --lessons p --backend %s", shell_backend()).code, 2);
    }
}

static void an_answer_cannot_take_its_place(void **state) {
    (void)state;
    shell_write("01-saxpy.reference.cu", "__global__ void saxpy_reference(double, float *, float *, float *out, int) {"
                                         " *out = 7; }\n"
                                         "__global__ void saxpy_any(float, float *, float *, float *out, int) {"
                                         " if (!threadIdx.x) *out = 7; }\n");
    Ran ran =
        shell("cudalab check saxpy --file 01-saxpy.reference.cu --json --lessons \"$ROOT/assets/pack\" --backend %s",
              shell_backend());
    assert_string_equal(json_text_at(ran.json, "reason"), "wrong");
}

static void an_answer_cannot_include_it(void **state) {
    (void)state;
    static const char *const directives[] = {
        "#include \"01-saxpy.solution.cu\"", "#include <$PWD/01-saxpy.solution.cu>",
        "/* */ %%: /**/ inc\\\\\\nlude \"01-saxpy.solution.cu\"", "#define IT \"01-saxpy.solution.cu\"\\n#include IT"};
    shell("rm -rf p; cp -r \"$ROOT/assets/pack\" p");
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        Ran ran = shell("cd p; printf '%s\\n' | sed \"s|[$]PWD|$PWD|\" >a.cu; "
                        "cudalab check saxpy --file a.cu --json --lessons . --backend sim",
                        directives[i]);
        assert_string_equal(json_text_at(ran.json, "reason"), "compile");
        assert_has(json_text_at(ran.json, "message"), "an answer stands alone");
    }
    assert_int_equal(shell("cd p; printf '#include <stdio.h>\\n// #include \"/old.h\"\\n' | cat - *.solution.cu >a.cu; "
                           "cudalab check saxpy --file a.cu --lessons . --backend sim")
                         .code,
                     0);
}

static void its_output_may_be_a_wider_buffer(void **state) {
    (void)state;
    shell("rm -rf p; cp -r \"$ROOT/assets/pack\" p; sed -i 's/float .out/double *out/; s/(float)//' p/*.reference.cu; "
          "sed -i 's/^buffers:/&\\n  exact: {type: f64, count: n}/; "
          "/saxpy_reference/s/out, n]}/exact, n]}\\n    output: exact/' p/*.yaml");
    said(shell_run("saxpy --lessons p --set n=999"), "plain", "correct");
    shell("sed -i 's/f64, count: n/& + 1/' p/*.yaml");
    assert_has(said(shell_run("saxpy --lessons p --set n=999"), "plain", "error"), "must have the shape of out");
}

static void pictures_and_sweeps_use_it(void **state) {
    (void)state;
    assert_has(shell("cudalab run bytes" PACK "--variant plain --picture output --backend %s", shell_backend()).out,
               "every element matches");
    Ran ran = shell("cudalab sweep bytes" PACK "--variant plain --over n=5,900 --over block=3,256 --csv --backend %s"
                    " | grep -c correct",
                    shell_backend());
    assert_string_equal(ran.out, "4\n");
}

static void a_program_is_checked_against_a_program(void **state) {
    (void)state;
    Ran ran = shell_run("total" PACK);
    said(ran, "plain", "correct");
    assert_has(said(ran, "short", "wrong"), "got 4950, expected 5050");
    assert_null(strstr(ran.out, "secret"));
    shell("RUNS=$PWD/runs cudalab sweep total" PACK "--over block=32,64 --over n=5,6 --backend %s", shell_backend());
    assert_string_equal(shell("cat runs").out, "ran\nran\n");
    ran = shell_run("total" PACK "--set n=0");
    assert_int_equal(ran.code, 2);
    assert_has(said(ran, "plain", "error"), "reference fails, so nothing can be checked: it must print");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_keeps_its_own_launch_and_leaves_nothing_behind),
        cmocka_unit_test(its_flaws_are_the_lessons),
        cmocka_unit_test(no_answer_is_failed_for_it),
        cmocka_unit_test(an_answer_cannot_take_its_place),
        cmocka_unit_test(an_answer_cannot_include_it),
        cmocka_unit_test(its_output_may_be_a_wider_buffer),
        cmocka_unit_test(pictures_and_sweeps_use_it),
        cmocka_unit_test(a_program_is_checked_against_a_program),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
