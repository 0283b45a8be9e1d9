// What `exec --report` may replace, and what it leaves.
#include "base/json.h"
#include "tests/support/shell.h"

#define EXEC "cudalab exec --backend sim "

// As the first version wrote it.
#define OLD_REPORT                                                                                                     \
    "{\"backend\": \"gpu\", \"device\": \"old\", \"exit_status\": 0, \"time_kind\": \"measured\", \"calibrated\": "    \
    "null, "                                                                                                           \
    "\"span_us\": null, \"launches\": [{\"kernel\": \"k\"}], \"copies\": [], \"findings\": [], \"left_out\": 0"

static int write_files(void **state) {
    (void)state;
    shell("rm -rf ./*");
    shell_write("main.cu", "#include <stdio.h>\n#include <unistd.h>\n"
                           "int main(int count, char **words) {\n"
                           "    puts(\"ran\");\n"
                           "    FILE *file = count > 1 ? fopen(words[1], \"w\") : NULL;\n"
                           "    if (file) fputs(\"data\\n\", file), fclose(file);\n"
                           "    if (count > 2) pause();\n"
                           "}\n");
    shell_write("broken.cu", "int main() { return missing; }\n");
    shell_write("r.json", OLD_REPORT "}");
    return 0;
}

static void assert_new_report(const char *command) {
    Ran ran = shell("%s", command);
    assert_int_equal(ran.code, 0);
    assert_string_equal(json_text_at(ran.json, "backend"), "sim");
}

static void other_files_are_refused_before_the_build(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"helper.cu", "not an earlier report"},
        {"link", "not an earlier report"},
        {"data.json", "not an earlier report"},
        {"noted.json", "not an earlier report"},
        {"longer.json", "not an earlier report"},
        {"folder", "not an earlier report"},
        {"./broken.cu", "a source of the program"},
        {"empty.cu empty.cu", "a source of the program"},
        {"absent.cu absent.cu", "a source of the program"},
        {"absent/r.json", "No such file"},
        {"locked.json", "Permission denied"},
        {"folder/r.json", "Permission denied"},
    };
    shell_write("helper.cu", "int helper;\n");
    shell_write("data.json", "{\"backend\": \"sim\", \"device\": \"mine\"}");
    shell_write("noted.json", OLD_REPORT ", \"note\": \"mine\"}");
    shell_write("longer.json", OLD_REPORT "}\nmine\n");
    shell("ln -s helper.cu link; touch empty.cu; mkdir -m 555 folder; install -m 444 r.json locked.json");
    const char *before = shell("ls -R; cksum *.*").out;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = shell("%s" EXEC "--report %s broken.cu", shell_unprivileged(), cases[i][0]);
        assert_has(ran.err, cases[i][1]);
        assert_null(strstr(ran.err, "missing"));
        assert_int_equal(ran.code, 2);
    }
    assert_string_equal(shell("ls -R; cksum *.*").out, before);
}

static void reports_and_empty_files_are_replaced(void **state) {
    (void)state;
    for (int round = 0; round < 2; round++)
        assert_new_report(EXEC "main.cu --report r.json >&2 && cat r.json");
    assert_new_report("touch empty; " EXEC "main.cu --report empty >&2 && cat empty");
    for (int round = 0; round < 2; round++)
        assert_new_report("ln -sf later link; " EXEC "main.cu --report link >&2 && test -L link && cat later");
}

static void streams_take_a_report_and_lose_nothing(void **state) {
    (void)state;
    assert_new_report(EXEC "main.cu --report /dev/stdout | tail -n +2");
    assert_new_report("mkfifo pipe; " EXEC "main.cu --report pipe >&2 & cat pipe; wait $!");
    assert_new_report("echo first >log; " EXEC "main.cu --report /dev/stdout >>log && tail -n +3 log");
    assert_string_equal(shell("head -2 log").out, "first\nran\n");
    assert_int_equal(shell(EXEC "main.cu --report /dev/null && test -c /dev/null").code, 0);
}

static void a_run_that_ends_early_leaves_no_old_report(void **state) {
    (void)state;
    shell("cp r.json interrupted.json; cp r.json linked.json; ln -s linked.json link");
    assert_int_equal(shell(EXEC "broken.cu --report r.json").code, 1);
    assert_int_equal(shell(EXEC "broken.cu --report link").code, 1);
    shell(EXEC "main.cu --report interrupted.json -- started waits >/dev/null 2>&1 & echo $! >pid");
    shell_await("test -s started");
    shell("kill $(cat pid)");
    shell_await("! grep -qs '^State:.[RSD]' /proc/$(cat pid)/status");
    assert_string_equal(shell("find *.json -printf '%%p %%s\\n'").out, "linked.json 0\n");
}

static void a_file_that_the_program_writes_there_stays(void **state) {
    (void)state;
    Ran ran = shell(EXEC "main.cu --report r.json -- r.json");
    assert_has(ran.err, "was written while the program ran");
    assert_int_equal(ran.code, 2);
    assert_string_equal(shell("cat r.json").out, "data\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(other_files_are_refused_before_the_build, write_files),
        cmocka_unit_test_setup(reports_and_empty_files_are_replaced, write_files),
        cmocka_unit_test_setup(streams_take_a_report_and_lose_nothing, write_files),
        cmocka_unit_test_setup(a_run_that_ends_early_leaves_no_old_report, write_files),
        cmocka_unit_test_setup(a_file_that_the_program_writes_there_stays, write_files),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
