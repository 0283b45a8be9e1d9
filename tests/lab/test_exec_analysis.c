// `exec` beside a GPU. With no GPU, the simulator with its analysis off runs the program in its place.
#include "base/file.h"
#include "tests/support/shell.h"
#include "worker/analysed_run.h"
#include "worker/worker.h"

#define PROGRAM "tests/fixtures/own/past_end.cu"

static Text printed;

static void take_output(void *context, const char *bytes, size_t length) {
    text_append(context, bytes, length);
}

static bool is_on_gpu(void) {
    return text_is(shell_backend(), "gpu");
}

static ProgramReport report_of(const char *mode, double timeout, const char *profile) {
    WorkerOptions options = {.backend = is_on_gpu() ? BACKEND_GPU : BACKEND_SIM, .profile = "h100"};
    DeviceFacts facts;
    Error error;
    bool on_gpu = false;
    assert_true(backend_choose(&options, &on_gpu, &facts, &printed, &error));
    ProgramSources sources = {.files = (const char *[]){arena_format(shell_arena(), "%s/" PROGRAM, path_home())},
                              .file_count = 1,
                              .architecture = 10 * facts.major + facts.minor,
                              .simulated = !on_gpu};
    ProgramRun run = {.arguments = (const char *[]){"past_end", mode, NULL},
                      .simulated = on_gpu ? NULL : &facts,
                      .gpu = on_gpu ? &facts : NULL,
                      .no_analysis = true,
                      .timeout = timeout,
                      .output = take_output,
                      .context = &printed};
    assert_true(program_build(&sources, &(Control){0}, shell_arena(), &run.executable, &printed, &error));
    text_free(&printed);
    ProgramReport report;
    assert_true(analysed_run(&run, profile, &(Control){0}, &report, &error));
    return report;
}

static void release(ProgramReport *report) {
    program_report_free(report);
    text_free(&printed);
}

static void the_first_launch_of_each_kernel_gets_counters(void **state) {
    (void)state;
    ProgramReport report = report_of("right", 0, "h100");
    const LaunchRecord *launches = report.launches.items;
    assert_string_equal(text_string(&printed), "ran\n");
    assert_true(report.analysed);
    assert_int_equal(report.findings.count, 0);
    assert_int_equal(report.launches.count, 4);
    assert_int_equal(launches[0].counters->global_store_sectors, 1024 * sizeof(float) / 32);
    assert_string_equal(launches[0].counters_from->backend, "sim");
    assert_null(launches[1].counters_from);
    assert_int_equal(launches[3].counters->global_load_requests, 1024 / 32);
    assert_has(text_string(&report.not_analysed), "2 later launches");
    release(&report);
}

static void a_write_past_the_end_is_found(void **state) {
    (void)state;
    ProgramReport report = report_of("short", 0, "h100");
    const Finding *finding = &report.findings.items[0];
    assert_string_equal(text_string(&printed), "ran\n");
    assert_int_equal(report.findings.count, 1);
    assert_int_equal(finding->id, MESSAGE_OUT_OF_BOUNDS_WRITE);
    assert_int_equal(finding->line, 14);
    assert_string_equal(finding->buffer, "doubled");
    assert_int_equal(finding->index, 1023);
    assert_true(report.analysed);
    release(&report);
}

static void what_cannot_be_replayed_is_named(void **state) {
    (void)state;
    ProgramReport report = report_of("right", 0, "no-such-gpu");
    assert_string_equal(text_string(&printed), "ran\n");
    assert_false(report.analysed);
    assert_has(text_string(&report.not_analysed), "all launches: ");
    release(&report);
}

static void the_command_tells_all_that(void **state) {
    (void)state;
    Ran ran = shell("XDG_CACHE_HOME=$PWD/own cudalab exec --backend %s \"$ROOT/" PROGRAM "\" --report r.json -- short",
                    shell_backend());
    assert_int_equal(ran.code, 1);
    assert_string_equal(ran.out, "ran\n");
    assert_has(ran.err, "doubled[1023]");
    assert_true(json_is_true(json_object_get(shell("cat r.json").json, "analysed")));
    ran = shell("cudalab exec --backend %s \"$ROOT/" PROGRAM "\" --no-analysis --report r.json", shell_backend());
    assert_int_equal(ran.code, 0);
    assert_true(json_is_false(json_object_get(shell("cat r.json").json, "analysed")));
    assert_string_equal(shell("find own/cudalab/captures -name 'exec-*'").out, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_launch_of_each_kernel_gets_counters),
        cmocka_unit_test(a_write_past_the_end_is_found),
        cmocka_unit_test(what_cannot_be_replayed_is_named),
        cmocka_unit_test(the_command_tells_all_that),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
