// Working an exercise, from the command line and in the lab, and what is kept of it.
#include "base/json.h"
#include "tests/support/tmux.h"

#include <stdlib.h>

#define PACK "--lessons \"$ROOT/tests/fixtures/exercise_lessons\" "
#define SOLUTION "\"$ROOT/tests/fixtures/exercise_lessons/doubling.cu\""
#define ANSWER "$(echo cudalab/work/packs/*/doubling.cu)"
#define PROGRESS "cudalab/progress.json"

static const char unguarded[] = "__global__ void twice(const float *in, float *out, int n) {\n"
                                "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                "    out[i] = 2 * in[i];\n"
                                "}\n";

static Ran lab(const char *arguments) {
    return shell("cudalab " PACK "--backend %s %s", shell_backend(), arguments);
}

static bool is_done(void) {
    return json_is_true(json_object_get(json_array_get(lab("list --json").json, 0), "done"));
}

static int forget(void **state) {
    (void)state;
    return shell("rm -rf cudalab").code;
}

static Ran check(const char *source) {
    shell_write("my answer.txt", source);
    return lab("check doubling --file 'my answer.txt' --json");
}

static void a_failure_names_its_case_and_reason(void **state) {
    (void)state;
    Ran ran = check(unguarded);
    assert_int_equal(ran.code, 1);
    assert_string_equal(json_text_at(ran.json, "reason"), "out-of-bounds");
    assert_int_equal(json_number_at(ran.json, "failed_case"), 2);
    assert_int_equal(json_number_at(json_object_get(ran.json, "params"), "n"), 333);
    ran = check("__global__ void twice(const float *in, float *out, int n) {\n int i = ;\n}\n");
    assert_string_equal(json_text_at(ran.json, "reason"), "compile");
    assert_has(json_text_at(ran.json, "message"), "(2): error");
    assert_null(strstr(ran.out, "__nv_name_map"));
    ran = check("__global__ void twice(float *out) {}\n");
    assert_int_equal(ran.code, 1);
    assert_has(json_text_at(ran.json, "message"), "takes 1 argument");
    assert_false(is_done());
}

static void a_right_output_is_not_enough(void **state) {
    (void)state;
    Ran ran = check("__global__ void twice(const float *in, float *out, int n) {\n"
                    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                    "    if (i < n) atomicExch(&out[i], 2 * in[i]);\n}\n");
    assert_string_equal(json_text_at(ran.json, "reason"), "technique");
    assert_has(json_text_at(ran.json, "message"), "Nothing here is shared.");
    ran = check("__global__ void twice(const float *in, float *out, int n) {\n"
                "    __shared__ float cell[1024];\n"
                "    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;\n"
                "    cell[t ^ 1] = (i ^ 1) < n ? in[i ^ 1] : 0;\n"
                "    if (i < n) out[i] = 2 * ((volatile float *)cell)[t];\n}\n");
    assert_string_equal(json_text_at(ran.json, "reason"), "race");
    assert_true(text_starts(json_text_at(ran.json, "message"), "The output happens to be right"));
}

static void a_file_from_another_system_passes(void **state) {
    (void)state;
    shell("printf '\\357\\273\\277// caf\\351\\r\\n' >saved.cu; sed 's/$/\\r/' " SOLUTION " >>saved.cu");
    assert_int_equal(lab("check doubling --file saved.cu").code, 0);
    assert_true(is_done());
    shell("iconv -t UTF-16 " SOLUTION " >wide.cu");
    assert_int_equal(lab("check doubling --file wide.cu").code, 0);
    shell("printf '// one\\n\\0' >binary.cu");
    Ran ran = lab("check doubling --file binary.cu");
    assert_int_equal(ran.code, 2);
    assert_has(ran.err, "binary.cu:2: this has a zero byte");
}

static void edit_and_reset_lose_nothing(void **state) {
    (void)state;
    assert_int_equal(shell("VISUAL='sed -i s/TODO/mine/' EDITOR=false cudalab " PACK "edit doubling").code, 0);
    assert_int_equal(shell("VISUAL= EDITOR=true cudalab " PACK "edit doubling").code, 0);
    assert_has(shell("cat " ANSWER).out, "// Write `twice` yourself");
    assert_has(shell("cat " ANSWER).out, "// mine");
    assert_int_equal(shell("VISUAL=no-such-editor cudalab " PACK "edit doubling").code, 3);
    assert_int_equal(lab("reset doubling </dev/null").code, 2);
    assert_int_equal(shell("echo n | cudalab " PACK "reset doubling").code, 0);
    assert_has(shell("cat " ANSWER).out, "// mine");
    assert_int_equal(shell("echo y | cudalab " PACK "reset doubling").code, 0);
    assert_int_equal(lab("reset doubling --yes").code, 0);
    assert_has(shell("cat " ANSWER).out, "// TODO");
    assert_has(shell("cat " ANSWER ".backup-1").out, "// mine");
}

static void hints_come_one_at_a_time(void **state) {
    (void)state;
    Ran first = lab("hint doubling");
    assert_has(first.out, "Find the index");
    assert_null(strstr(first.out, "Then test"));
    assert_has(lab("hint doubling").out, "Then test");
    assert_has(lab("hint doubling").out, "no more hints");
    assert_null(strstr(shell("echo n | cudalab " PACK "hint doubling --solution").out, "secret"));
    assert_int_equal(lab("check doubling --file " SOLUTION).code, 0);
    assert_has(lab("hint doubling --solution </dev/null").out, "secret");
}

static void many_labs_at_once_keep_all_their_progress(void **state) {
    (void)state;
    shell("mkdir -p many && cp \"$ROOT\"/tests/fixtures/exercise_lessons/*.cu many && for i in $(seq 10 39); do "
          "cp \"$ROOT\"/tests/fixtures/exercise_lessons/doubling.yaml many/$i.yaml; done; "
          "for i in $(seq 10 39); do cudalab --lessons many hint $i & done; wait");
    assert_int_equal(json_object_size(json_object_get(shell("cat " PROGRESS).json, "lessons")), 30);
}

static void a_file_that_cannot_be_used_is_not_overwritten(void **state) {
    (void)state;
    static const char *const damaged[] = {"", "{\"format\": 1, \"less", "[]",
                                          "{\"format\": 1, \"lessons\": {\"doubling\": {\"done\": \"yes\"}}}"};
    shell("mkdir -p cudalab");
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        shell_write(PROGRESS, damaged[i]);
        assert_has(lab("hint doubling").err, "damaged");
        assert_string_equal(shell("cat " PROGRESS ".damaged-%zu", i + 1).out, damaged[i]);
    }
    shell_write(PROGRESS, "{\"format\": 2}");
    assert_has(lab("hint doubling").err, "later version");
    assert_string_equal(shell("cat " PROGRESS).out, "{\"format\": 2}");
}

static void what_this_version_does_not_know_is_kept(void **state) {
    (void)state;
    shell("mkdir -p cudalab");
    shell_write(PROGRESS, "{\"format\": 1, \"lessons\": {\"gone\": {\"done\": true}, \"doubling\": {\"stars\": 3}}}");
    lab("hint doubling");
    assert_has(shell("cat " PROGRESS).out, "\"gone\"");
    assert_has(shell("cat " PROGRESS).out, "\"stars\": 3");
}

// A limit on the size of files fails a write as a full disk does.
static void a_full_disk_loses_nothing(void **state) {
    (void)state;
    shell("VISUAL='sed -i s/TODO/mine/' cudalab " PACK "edit doubling; cudalab " PACK "hint doubling");
    const char *before = shell("cat " PROGRESS " " ANSWER).out;
    Ran ran = shell("(trap '' XFSZ; ulimit -f 0; cudalab " PACK "hint doubling; echo \"hint $?\"; cudalab " PACK
                    "reset doubling --yes; echo \"reset $?\") 2>&1 | cat");
    assert_has(ran.out, "not saved");
    assert_has(ran.out, "hint 3");
    assert_has(ran.out, "reset 3");
    assert_string_equal(shell("cat " PROGRESS " " ANSWER).out, before);
}

static void saving_from_anywhere_grades_again(void **state) {
    (void)state;
    shell_write("unguarded.cu", unguarded);
    start(140, 40, PACK);
    press("c");
    assert_null(strstr(see("Hidden: this is the exercise"), "secret"));
    shell("VISUAL=true cudalab " PACK "edit doubling");
    see("Not started");
    shell("cp unguarded.cu new && touch -r " ANSWER " new && mv new " ANSWER);
    see("Case 2 of 2 fails: out-of-bounds");
    press("f");
    assert_has(see("This is case 2"), "◀ 100 ▶");
    shell("cat " SOLUTION " >" ANSWER);
    assert_has(see("Passed all 2 cases"), "yours ✓ correct");
    assert_has(see("1 of 1 done"), "Doubling");
    press("t");
    see("A solution");
}

static void the_keys_work_on_a_small_screen(void **state) {
    (void)state;
    setenv("VISUAL", "sed -i s/TODO/mine/", 1);
    start(80, 24, PACK);
    unsetenv("VISUAL");
    press("e");
    assert_has(see("Not started"), "Exercise");
    press("h");
    assert_null(strstr(see("Find the index"), "Then test"));
    press("S");
    see("though you have not passed");
    press("n x");
    assert_null(strstr(see("Start this exercise again"), "secret"));
    press("y");
    see("The starter is back");
    assert_has(shell("cat " ANSWER ".backup-1").out, "// mine");
    press("S y");
    see("secret");
    press("q");
    assert_terminal_restored("restored-0");
}

static void a_late_grade_leaves_the_solution_in_sight(void **state) {
    (void)state;
    start(80, 24, PACK);
    press("S y");
    see("secret");
    shell("VISUAL=true cudalab " PACK "edit doubling");
    assert_has(see("grade: Not started"), "secret");
    press("Home");
    see("never written");
}

static void settings_survive_a_kill(void **state) {
    (void)state;
    start(100, 30, PACK);
    see("✓ correct");
    press("Right");
    see("block 512");
    shell("pkill -KILL -P $(" TMUX "display -p '#{pane_pid}')");
    close_terminal();
    start(100, 30, PACK);
    assert_has(see("block 512"), "◀ 512 ▶");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_failure_names_its_case_and_reason, forget),
        cmocka_unit_test_teardown(a_right_output_is_not_enough, forget),
        cmocka_unit_test_teardown(a_file_from_another_system_passes, forget),
        cmocka_unit_test_teardown(edit_and_reset_lose_nothing, forget),
        cmocka_unit_test_teardown(hints_come_one_at_a_time, forget),
        cmocka_unit_test_teardown(many_labs_at_once_keep_all_their_progress, forget),
        cmocka_unit_test_teardown(a_file_that_cannot_be_used_is_not_overwritten, forget),
        cmocka_unit_test_teardown(what_this_version_does_not_know_is_kept, forget),
        cmocka_unit_test_teardown(a_full_disk_loses_nothing, forget),
        cmocka_unit_test_teardown(saving_from_anywhere_grades_again, stop),
        cmocka_unit_test_teardown(the_keys_work_on_a_small_screen, stop),
        cmocka_unit_test_teardown(a_late_grade_leaves_the_solution_in_sight, stop),
        cmocka_unit_test_teardown(settings_survive_a_kill, stop),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
