// --remote with shell commands that stand for what a server may do. tests/remote has the real servers.
#include "base/json.h"
#include "tests/support/tmux.h"

#define DOUBLING "doubling --lessons \"$ROOT/tests/fixtures/exercise_lessons\" "
#define TROUBLE "trouble --lessons \"$ROOT/tests/fixtures/lessons\" "
#define KNOBS "knobs --backend sim --lessons \"$ROOT/tests/fixtures/sweep_lessons\" "
#define SETTINGS "cudalab/settings.yaml"

// The script is the command, and finds in `starts` how often it has been started, this time included.
static Ran through(const char *script, const char *arguments) {
    shell_write("far", arena_format(shell_arena(), "echo >>starts; n=$(wc -l <starts)\n%s\n", script));
    return shell("rm -f starts; cudalab --backend %s --json run %s --remote 'sh far'", shell_backend(), arguments);
}

static void assert_starts(const char *count) {
    assert_string_equal(shell("printf %%s $(wc -l <starts)").out, count);
}

static void banners_do_no_harm(void **state) {
    (void)state;
    Ran ran = through(
        "printf 'Hi\\r\\n{\"a\": 1}\\n\\377\\033[2J\\0{\"event\"\\nno newline'; echo motd >&2; exec cudalab worker",
        DOUBLING);
    assert_string_equal(json_text_at(result_of(ran, "plain"), "verdict"), "correct");
    assert_string_equal(ran.err, "");
    ran = through("cudalab worker | sed -u 's/^/0: /; s/$/\\r/'", DOUBLING);
    assert_string_equal(json_text_at(result_of(ran, "plain"), "verdict"), "correct");
}

static void what_is_no_fitting_worker_is_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"cudalab worker | sed -u 's/\"version\":\"[^\"]*/\"version\":\"9.9/'",
         "starts cudalab 9.9 (protocol 1). Install the same"},
        {"cudalab worker | sed -u 's/\"protocol\":1/\"protocol\":2/'", "the versions do not match"},
        {"echo '{\"event\":\"hello\",\"protocol\":1}'; cat", "of another version"},
        {"cudalab-is-not-here worker", "(exit status 127): far: 2: cudalab-is-not-here: not found"},
        {"printf 'denied\\033[2J\\n' >&2; exit 255", "(exit status 255): denied␛[2J"},
        {"yes", "prints over 1 MiB"},
        {"cudalab worker --lock-step --backend gpu", "at the far end of `sh far`, --lock-step"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = through(cases[i][0], DOUBLING);
        assert_has(ran.err, cases[i][1]);
        assert_int_equal(ran.code, 3);
        assert_starts("1");
    }
    assert_has(through("cudalab worker | sed -u 1p", DOUBLING).err, "more than one worker");
}

static void a_job_outlives_its_link(void **state) {
    (void)state;
    Ran ran = through("case $n in 1) exec bash -c 'exec cudalab worker > >(sed -u /verdict/Q)';; 2|3) exit 255;; esac\n"
                      "exec cudalab worker",
                      DOUBLING);
    assert_string_equal(json_text_at(result_of(ran, "plain"), "verdict"), "correct");
    assert_has(ran.err, "the link to the worker was lost");
    assert_starts("4");
}

static void one_that_always_takes_it_down_is_given_up(void **state) {
    (void)state;
    Ran ran = through("cudalab worker | { sed -u /verdict/Q; kill 0; }", DOUBLING);
    assert_has(json_text_at(result_of(ran, "plain"), "message"), "the link to the worker was lost");
    assert_int_equal(ran.code, 3);
    assert_starts("3");
}

// It ends at the request that has $1 in it, and is then refused while `down` exists.
static void write_failing_link(void) {
    shell("rm -f starts down cut");
    shell_write("far", "echo >>starts; [ -e down ] && exec echo '{\"event\":\"hello\"}'\n"
                       "[ -e cut ] && exec cudalab worker; sed -u \"/$1/Q\" | cudalab worker; touch down cut\n");
}

static void a_sweep_stops_with_its_link_and_has_no_row_for_that(void **state) {
    (void)state;
    write_failing_link();
    Ran ran =
        shell("cudalab sweep " KNOBS "--variant copy --over block=32,777,64 --json --remote 'sh far \"\\[777,\"'");
    assert_int_equal(ran.code, 3);
    assert_has(ran.err, "stopped after 1 of 3 runs");
    assert_has(ran.err, "the versions do not match");
    assert_true(json_is_false(json_object_get(ran.json, "complete")));
    assert_int_equal(json_array_size(json_object_get(ran.json, "results")), 1);
}

static void a_command_tries_no_more_once_it_has_been_refused(void **state) {
    (void)state;
    write_failing_link();
    Ran ran = shell("cudalab verify " DOUBLING "--remote 'sh far steps'");
    assert_string_equal(ran.out, "");
    assert_has(ran.err, "the versions do not match");
    assert_int_equal(ran.code, 3);
    assert_starts("2");
}

static void the_lab_records_nothing_of_a_lost_link(void **state) {
    (void)state;
    write_failing_link();
    start_until(140, 40, KNOBS "--remote 'sh far \"\\[768,\"'", "fixed  ✓ correct");
    press("s");
    see("The versions do not match");
    assert_null(strstr(see("stopped at "), "! error"));
    shell("rm down");
    press("s");
    assert_null(strstr(see("12 of 12 done"), "! error"));
}

static void a_setting_that_lost_its_link_is_not_done_in_the_history(void **state) {
    (void)state;
    write_failing_link();
    start_until(140, 40, KNOBS "--remote 'sh far \"\\[256,\"'", "fixed  ✓ correct");
    press("Right");
    see("The versions do not match");
    press("T");
    see("2 now - not done");
}

static void grading_is_taken_up_again_with_the_link(void **state) {
    (void)state;
    write_failing_link();
    shell("cudalab hint " DOUBLING "--solution --yes >solution; EDITOR='cp solution' cudalab edit " DOUBLING);
    start_until(140, 40, DOUBLING "--remote 'sh far timeout.:60'", "It cannot be graded");
    shell("rm down");
    press("Right");
    see("Passed all");
}

// With an empty cache the course takes minutes to compile, and the FFT comes last.
static void compiling_ahead_keeps_no_link(void **state) {
    (void)state;
    start_until(80, 24, "turkish/04 --idle 0.2 --remote 'XDG_CACHE_HOME=$PWD/empty cudalab worker'", "given back");
    assert_int_not_equal(shell("grep -rqs -i fft empty/cudalab/kernels").code, 0);
}

static void a_late_banner_leaves_a_question_open(void **state) {
    (void)state;
    shell_write("far", "printf 'password: ' >/dev/tty; sleep 0.3; echo Welcome; read -r word </dev/tty\n"
                       "[ \"$word\" = sesame ] && exec cudalab worker\n");
    start_until(140, 40, KNOBS "--remote 'sh far'", "Welcome");
    see("password:");
    press("sesame Enter");
    see("fixed  ✓ correct");
}

static void a_short_idle_time_lets_work_finish(void **state) {
    (void)state;
    Ran ran = through("exec cudalab worker", KNOBS "--variant copy --idle 0.001");
    assert_string_equal(json_text_at(result_of(ran, "copy"), "verdict"), "correct");
    assert_starts("1");
}

static void a_worker_that_is_told_to_end_is_a_lost_link(void **state) {
    (void)state;
    Ran ran =
        through("[ $n = 1 ] || exec cudalab worker\n"
                "exec bash -c 'exec cudalab worker < <(while read -r line; do\n"
                "case $line in *\\\"run\\\"*) pkill -TERM -P $$ -x cudalab;; esac; printf \"%s\\n\" \"$line\"; done)'",
                DOUBLING);
    assert_string_equal(json_text_at(result_of(ran, "plain"), "verdict"), "correct");
    assert_starts("2");
}

static void faults_and_hangs_need_no_new_link(void **state) {
    (void)state;
    Ran ran = through("exec cudalab worker", TROUBLE "--timeout 2");
    assert_string_equal(json_text_at(result_of(ran, "wild"), "verdict"), "error");
    assert_has(json_text_at(result_of(ran, "endless"), "message"), "time-out after 2 s");
    assert_string_equal(json_text_at(result_of(ran, "after"), "verdict"), "correct");
    assert_starts("1");
}

static void options_reach_the_far_side(void **state) {
    (void)state;
    assert_has(json_text_at(through("exec cudalab worker", DOUBLING "--backend sim --profile t4").json, "device"),
               "T4");
    Ran ran = through("exec cudalab worker", DOUBLING "--backend sim --no-analysis");
    assert_true(json_is_null(json_object_get(result_of(ran, "plain"), "time_us")));
}

static void the_settings_file_names_it(void **state) {
    (void)state;
    shell_write(SETTINGS, "\xef\xbb\xbf# for the class\r\nremote: touch used; cudalab worker  \r\nidle: \"60\"\r\n");
    assert_int_equal(shell("cudalab run " DOUBLING "--remote none && cudalab list && [ ! -e used ]").code, 0);
    assert_int_equal(shell("cudalab run " DOUBLING "&& rm used").code, 0);
    static const char *const local[] = {"# remote: false\n", "remote:\nidle:\n", "remote: null\n",
                                        "remote: |\n  none\n"};
    for (size_t i = 0; i < COUNT_OF(local); i++) {
        shell_write(SETTINGS, local[i]);
        assert_int_equal(shell("cudalab run " DOUBLING).code, 0);
    }
    static const char *const cases[][2] = {
        {"idle: 5\nremot: x\n", "settings.yaml:2: "},           {"remot: x\n", "\"remote\""},
        {"idle: soon\n", "idle takes a number of seconds"},     {"remote: [ssh, box]\n", "settings.yaml:1: "},
        {"remote: “ssh box cudalab worker”\n", "plain quotes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_write(SETTINGS, cases[i][0]);
        Ran ran = shell("cudalab run " DOUBLING);
        assert_has(ran.err, cases[i][1]);
        assert_int_equal(ran.code, 2);
    }
    assert_int_equal(shell("cudalab worker --backend sim; rm " SETTINGS).code, 0);
    assert_has(shell("cudalab worker --remote true").err, "does not go with --remote");
}

// The far side has a working folder of its own.
#define FAR "--remote 'mkdir -p there && cd there && exec cudalab worker' "
#define ECHO "\"$ROOT/tests/fixtures/own/echo.cu\" "

static void exec_keeps_the_programs_streams_and_status(void **state) {
    (void)state;
    Ran ran = shell("head -c 3000000 /dev/urandom >in; cudalab exec --backend %s " FAR ECHO "-- a 'b c' <in >out",
                    shell_backend());
    assert_int_equal(ran.code, 2);
    assert_has(ran.err, "copied for b c\n");
    assert_has(ran.err, "1 launch on");
    assert_int_equal(shell("cmp in out").code, 0);
    ran = shell("cudalab exec --backend %s " FAR ECHO "--report /dev/stdout -- 1 2 3 </dev/null", shell_backend());
    const json_t *finding = json_array_get(json_object_get(ran.json, "findings"), 0);
    assert_int_equal(ran.code, 1);
    assert_int_equal(json_int_at(ran.json, "exit_status"), 3);
    assert_string_equal(json_text_at(ran.json, "backend"), shell_backend());
    assert_string_equal(json_text_at(finding, "id"), "out-of-bounds-write");
    assert_string_equal(json_text_at(finding, "file"), shell("printf %%s " ECHO).out);
    assert_int_equal(json_int_at(finding, "line"), 7);
}

static void a_file_has_its_own_name_there(void **state) {
    (void)state;
    shell_write("named.h", "const char *header = __FILE__;\n");
    shell_write("named.cu", "#include <stdio.h>\nint main() { printf(\"%s %s\", __FILE__, header); }\n");
    Ran ran = shell("cudalab exec --backend sim " FAR "named.cu -include named.h");
    assert_string_equal(ran.out, shell("printf %%s \"$(pwd -P)/named.cu $(pwd -P)/named.h\"").out);
}

static void exec_tells_of_a_compile_error_and_of_a_lost_link(void **state) {
    (void)state;
    shell_write("bad.cu", "int main() { return missing; }\n");
    Ran ran = shell("cudalab exec " FAR "bad.cu");
    assert_int_equal(ran.code, 1);
    assert_has(ran.err, "bad.cu(1): error");
    ran = shell("echo x | cudalab exec " ECHO "--remote 'echo >>links; cudalab worker | sed -u /printed/Q'");
    assert_int_equal(ran.code, 3);
    assert_has(ran.err, "is not run again");
    assert_string_equal(shell("cat links").out, "\n");
}

static void an_own_program_is_swept_there(void **state) {
    (void)state;
    Ran ran = shell("cudalab sweep --backend %s " FAR "\"$ROOT/tests/fixtures/own/matmul.cu\" --variant scale "
                    "--over block=64,128 -- notes",
                    shell_backend());
    assert_int_equal(ran.code, 0);
    assert_has(ran.out, "128");
    assert_string_equal(shell("cat there/notes").out, "ran\n");
}

static void the_lab_stays_open_without_its_worker(void **state) {
    (void)state;
    shell_write("far", "printf 'Code: ' >&2; read code </dev/tty; [ \"$code\" = q7 ] && exec cudalab worker\n");
    start_until(80, 24, DOUBLING "--remote 'sh far'", "Code:");
    press("Escape");
    see("got no answer");
    see("not connected");
    see("Each thread adds one element");
    press("r");
    see("Enter sends");
    press("q 7");
    see("> q7");
    press("Enter");
    see("plain ✓ correct");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(banners_do_no_harm),
        cmocka_unit_test(what_is_no_fitting_worker_is_refused),
        cmocka_unit_test(a_job_outlives_its_link),
        cmocka_unit_test(one_that_always_takes_it_down_is_given_up),
        cmocka_unit_test(a_sweep_stops_with_its_link_and_has_no_row_for_that),
        cmocka_unit_test(a_command_tries_no_more_once_it_has_been_refused),
        cmocka_unit_test_teardown(the_lab_records_nothing_of_a_lost_link, stop),
        cmocka_unit_test_teardown(a_setting_that_lost_its_link_is_not_done_in_the_history, stop),
        cmocka_unit_test_teardown(grading_is_taken_up_again_with_the_link, stop),
        cmocka_unit_test_teardown(compiling_ahead_keeps_no_link, stop),
        cmocka_unit_test_teardown(a_late_banner_leaves_a_question_open, stop),
        cmocka_unit_test(a_short_idle_time_lets_work_finish),
        cmocka_unit_test(a_worker_that_is_told_to_end_is_a_lost_link),
        cmocka_unit_test(faults_and_hangs_need_no_new_link),
        cmocka_unit_test(options_reach_the_far_side),
        cmocka_unit_test(the_settings_file_names_it),
        cmocka_unit_test(exec_keeps_the_programs_streams_and_status),
        cmocka_unit_test(a_file_has_its_own_name_there),
        cmocka_unit_test(exec_tells_of_a_compile_error_and_of_a_lost_link),
        cmocka_unit_test(an_own_program_is_swept_there),
        cmocka_unit_test_teardown(the_lab_stays_open_without_its_worker, stop),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
