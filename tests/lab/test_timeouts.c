// A time-out says what took the time, and whose limit it was.
#include "base/control.h"
#include "base/json.h"
#include "base/timeout.h"
#include "tests/support/tmux.h"

#define PACK "\"$ROOT/tests/fixtures/slow_lessons\""
#define RUN "cudalab run --backend sim --json --trust --lessons " PACK
#define EXEC "cudalab exec --backend sim " PACK "/slow-program.cu"
#define BY_OPTION "time-out after 2 s, the limit set by --timeout: "

static void exec_names_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {BY_OPTION "the host's code took the time", "0 launches had ended"},
        {BY_OPTION "the host's code took the time", "3 launches had ended"},
        {"slow-program.cu:7: hang: " BY_OPTION "one block kept running", "was still running here"},
        {BY_OPTION "one large launch had finished", "of its 1,073,741,824 blocks"},
        {BY_OPTION "the time went to one launch after another", "launches had ended"},
        {BY_OPTION "one block kept running (0 of the launch's 1 had finished)", "endless, or only long"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = shell(EXEC " --timeout 2 -- %zu", i);
        assert_has(ran.err, cases[i][0]);
        assert_has(ran.err, cases[i][1]);
        assert_null(strstr(strstr(ran.err, "time-out") + 1, "time-out"));
        assert_int_equal(ran.code, 1);
    }
}

static void lessons_name_the_cause(void **state) {
    (void)state;
    Ran ran = shell(RUN " kernels --full --timeout 2");
    assert_has(json_text_at(result_of(ran, "block"), "message"), BY_OPTION "one block kept running");
    assert_has(json_text_at(result_of(ran, "block"), "message"), "slow.cu:");
    assert_has(json_text_at(result_of(ran, "large"), "message"), BY_OPTION "one large launch");
    assert_has(json_text_at(result_of(ran, "many"), "message"), BY_OPTION "the time went to one launch after another");
    ran = shell(RUN " program --timeout 2");
    assert_has(json_text_at(result_of(ran, "host"), "message"), BY_OPTION "the host's code");
}

static void the_default_limit_is_named(void **state) {
    (void)state;
    const char *words = "time-out after 10 s, the default limit for a time in which no block finishes: one block";
    Ran ran = shell(EXEC " -- 2 & " RUN " kernels --variant block; wait");
    assert_has(ran.err, words);
    assert_has(json_text_at(result_of(ran, "block"), "message"), words);
}

// The grader's own 60 s would be a long wait, so the worker is asked directly.
static void the_graders_limit_is_named(void **state) {
    (void)state;
    shell_write("request", "{\"op\": \"exec\", \"timeout\": 0.5, \"timeout_by\": \"grader\", \"source\": {\"name\": "
                           "\"idle.cu\", \"text\": \"#include <unistd.h>\\nint main() { pause(); }\"}, "
                           "\"check\": {\"lines\": [{\"label\": \"sum\", \"value\": 1}]}}\n");
    assert_has(json_text_at(shell("cudalab worker --backend sim <request | tail -n 1").json, "message"),
               "time-out after 0.5 s, the grader's limit for one case: the host's code");
}

static void of_a_gpu_no_more_is_said_than_is_known(void **state) {
    (void)state;
    static const struct {
        Visibility seen;
        double seconds, active_seconds;
        const char *words;
    } cases[] = {{SEEN_NOTHING, 0, 0, "it is not known whether a kernel or the host"},
                 {SEEN_LAUNCHES, 9, 10, "one launch had been running for 9.0 s. A GPU does not tell"},
                 {SEEN_CALLS, 9, 10, "waited in one CUDA call for 9.0 s, after 7 launches"},
                 {SEEN_CALLS, 0, 10, "7 launches had been made"},
                 {SEEN_CALLS, 0, 1, "for 9.0 s the host launched no kernel"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error = {0};
        timeout_explain(&(Timeout){.limit = 10,
                                   .kind = LIMIT_BY_DEFAULT,
                                   .seen = cases[i].seen,
                                   .latest = {.launches = 7, .seconds = cases[i].seconds},
                                   .active_seconds = cases[i].active_seconds},
                        &error);
        assert_true(text_starts(english(error.message), "time-out after 10 s, the default limit: "));
        assert_has(error.message, cases[i].words);
    }
}

static void on_a_terminal_only_a_standstill_counts(void **state) {
    (void)state;
    double now = clock_seconds(), started = now - 500;
    Timeout timeout = {.limit = 120, .kind = LIMIT_OF_STANDSTILL};
    assert_false(timeout_has_passed(&timeout, started, now));
    timeout.seen = SEEN_BLOCKS;
    assert_true(timeout_has_passed(&timeout, started, now));
    timeout_note(&timeout, (KernelProgress){.launches = 1});
    assert_false(timeout_has_passed(&timeout, started, now + 100));
    assert_true(timeout_has_passed(&timeout, started, now + 200));
    timeout.launch_at = 0;
    timeout_note(&timeout, (KernelProgress){.launches = 1, .done = 1, .total = 2});
    assert_false(timeout_has_passed(&timeout, started, now + 100));
    Error error = {0};
    timeout.active_seconds = 400;
    timeout.noted_at += 120;
    timeout_explain(&timeout, &error);
    assert_has(error.message, "no kernel is seen to make progress: the host's code took the time: no kernel was "
                              "running for 120.0 s");
    timeout.kind = LIMIT_BY_DEFAULT;
    assert_true(timeout_has_passed(&timeout, started, now));
}

static const char talker[] =
    "#include <cstdio>\n#include <unistd.h>\n__global__ void rest() {}\n"
    "void work_until(const char *file) {\n"
    "    while (access(file, F_OK)) { rest<<<1, 1>>>(); cudaDeviceSynchronize(); usleep(20000); }\n"
    "}\n"
    "int main() {\n"
    "    printf(\"terminal %d\\n\", isatty(1));\n"
    "    work_until(\"first\");\n"
    "    fprintf(stderr, \"half\");\n"
    "    work_until(\"second\");\n"
    "    printf(\" a line\\nend\\n\");\n"
    "}\n";

static void progress_is_shown_and_leaves_no_trace(void **state) {
    (void)state;
    shell_write("talker.cu", talker);
    shell(TMUX "new-session -d -x 100 -y 20 'cudalab exec --backend sim talker.cu; echo status-$?; cat'");
    see("running for");
    shell("touch first");
    see("half");
    shell("sleep 1; touch second");
    const char *shown = see("status-0");
    assert_has(shown, "terminal 1\nhalf a line\nend\n");
    assert_null(strstr(shown, "running for"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exec_names_the_cause),
        cmocka_unit_test(lessons_name_the_cause),
        cmocka_unit_test(the_default_limit_is_named),
        cmocka_unit_test(the_graders_limit_is_named),
        cmocka_unit_test(of_a_gpu_no_more_is_said_than_is_known),
        cmocka_unit_test(on_a_terminal_only_a_standstill_counts),
        cmocka_unit_test_teardown(progress_is_shown_and_leaves_no_trace, stop),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
