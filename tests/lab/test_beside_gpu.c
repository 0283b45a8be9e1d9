// The simulator beside a GPU, with no GPU. A lab starts its own program as its workers, so this program plays cudalab
// when it is given arguments, and its "GPU" is the simulator with the analysis off, a new name and a fixed time.
#include "base/file.h"
#include "lesson/catalog.h"
#include "subject/scale.h"
#include "tests/support/tmux.h"
#include "tui/cli/commands.h"
#include "tui/screen/command.h"

#include <stdlib.h>
#include <unistd.h>

#define LUCK "luck --lessons \"$ROOT/tests/fixtures/analysed_lessons\""

static int play_cudalab(int count, char **arguments) {
    static const char gpu[] =
        "sed -u -e '/peak.cu/{s/67108864/1024/g;s/65536/1/}' | " // the copy that finds the peak, made small
        "cudalab worker --backend sim --no-analysis | sed -u -e 's/\"backend\":\"sim\"/\"backend\":\"gpu\"/' "
        "-e \"s/architecture\\\":90/architecture\\\":${ARCHITECTURE:-90}/\" "
        "-e 's/\"restart\":/\"time\":{\"median\":7,\"low\":6,\"high\":8,\"repeats\":3},&/'";
    Options options;
    text_use_utf8();
    if (!options_parse(count, arguments, &options, &(Error){0}))
        return ERROR_INPUT;
    if (text_is(arguments[1], "worker") && options.lab.worker.backend == BACKEND_SIM)
        return execvp("cudalab", arguments);
    if (text_is(arguments[1], "worker"))
        return execl("/bin/sh", "sh", "-c", gpu, NULL);
    static int (*const fronts[COMMAND_COUNT])(const Options *options) = {
        [COMMAND_LAB] = command_lab,     [COMMAND_RUN] = command_run,     [COMMAND_SWEEP] = command_sweep,
        [COMMAND_CHECK] = command_check, [COMMAND_DEBUG] = command_debug, [COMMAND_VERIFY] = command_verify};
    int code = fronts[options.command->id](&options);
    arena_free(&options.arena);
    return code;
}

static Ran run(const char *arguments) {
    return shell("'%s' run --backend gpu %s", path_self(), arguments);
}

static const json_t *first(const json_t *result, const char *list) {
    return json_array_get(json_object_get(result, list), 0);
}

static Ran verify_claim(const char *claim) {
    shell("mkdir -p twice");
    shell_write("twice/twice.cu", "__global__ void copy(float *in, float *out) { *out = *in; }\n");
    shell_write("twice/twice.yaml",
                arena_format(shell_arena(),
                             "{format: 1, title: T, theory: T, source: twice.cu, block: 1, grid: {auto: 1},\n"
                             " buffers: {in: {type: f32, count: 1, fill: uniform}, out: {type: f32, count: 1}},\n"
                             " variants: [{name: a, steps: &s [{kernel: copy, block: 1, args: [in, out]}]},\n"
                             "            {name: b, steps: *s}],\n"
                             " check: {reference: copy, inputs: [in], output: out}, expect: [{variant: a, %s}]}\n",
                             claim));
    return shell("'%s' verify --backend gpu --lessons twice", path_self());
}

static void a_measured_time_gets_three_tries(void **state) {
    (void)state;
    Ran holds = verify_claim("close_to: b, by: 2"), fails = verify_claim("faster_than: b, by: 2");
    assert_int_equal(holds.code, 0);
    assert_has(fails.out, "not faster by 2x");
    long runs = strtol(strchr(holds.out, ':') + 1, NULL, 10);
    assert_int_equal(strtol(strchr(fails.out, ':') + 1, NULL, 10), runs + 2L * 2);
}

static void a_simulated_finding_makes_a_measured_result_wrong(void **state) {
    (void)state;
    Ran ran = run(LUCK " --variant racy --json");
    const json_t *result = result_of(ran, "racy"), *race = first(result, "findings");
    assert_string_equal(json_text_at(result, "verdict"), "wrong");
    assert_has(json_text_at(result, "message"), "All 65,536 elements match");
    assert_has(json_text_at(result, "message"), "happens to be right");
    assert_string_equal(json_text_at(result, "time_kind"), "measured");
    assert_int_equal(json_number_at(result, "time_us"), 7);
    assert_string_equal(json_text_at(race, "backend"), "sim");
    assert_int_equal(json_number_at(json_object_get(race, "params"), "n"), 4096);
    assert_int_equal(ran.code, 1);
    assert_int_equal(run(LUCK " --variant declared").code, 0);
    assert_int_equal(run(LUCK " --variant racy --no-analysis").code, 0);
    assert_has(run(LUCK " --variant racy").out, "Found by the simulator, at block=256 grid=auto n=4096");
}

static void a_race_in_the_lessons_own_reference_is_found_too(void **state) {
    (void)state;
    Ran ran = run("bytes --lessons \"$ROOT/tests/fixtures/reference_lessons\" --variant plain --set flaw=races --json");
    assert_int_equal(ran.code, 2);
    assert_has(json_text_at(result_of(ran, "plain"), "message"), "the lesson's reference fails");
}

static void counters_say_which_launch_they_are_of(void **state) {
    (void)state;
    const json_t *launch = first(result_of(run(LUCK " --variant plain --json"), "plain"), "launches");
    const json_t *origin = json_object_get(launch, "counters_from");
    assert_int_equal(json_integer_value(first(launch, "grid")), 256);
    assert_int_equal(json_integer_value(first(origin, "grid")), 16);
    assert_int_equal(json_number_at(json_object_get(launch, "counters"), "global_load_requests"), 4096 / 32);
    assert_true(json_is_false(json_object_get(origin, "same_size")));
    launch = first(result_of(run(LUCK " --variant plain --set n=999 --json"), "plain"), "launches");
    assert_true(json_is_true(json_object_get(json_object_get(launch, "counters_from"), "same_size")));
    const char *text = run(LUCK " --variant plain").out;
    assert_has(text, "Counted on a simulated H100, at block=256 grid=auto n=4096");
    assert_null(strchr(text, '~'));
}

#define BOXES "boxes --lessons \"$ROOT/tests/fixtures/tensor_lessons\""

static void a_variant_for_another_gpu_is_simulated_and_says_so(void **state) {
    (void)state;
    assert_string_equal(json_text_at(result_of(run(BOXES " --json"), "tma"), "time_kind"), "measured");
    for (const int *other = (const int[]){89, 120, 0}; *other; other++) {
        Ran ran = shell("ARCHITECTURE=%d '%s' run --backend gpu --profile t4 " BOXES, *other, path_self());
        assert_has(ran.out, "simulated: it needs sm_90a");
        assert_has(ran.out, "so it runs on a simulated H100");
        assert_int_equal(ran.code, 0);
    }
    Ran ran = shell("cudalab run --backend sim --profile t4 " BOXES);
    assert_has(ran.out, "estimated for an H100");
    assert_int_equal(ran.code, 0);
}

static void a_tensor_map_that_no_gpu_takes_is_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"width=512", "1 to 256 columns"},
                                           {"width=2", "multiples of 16 bytes"},
                                           {"pitch=17", "multiples of 16 bytes"},
                                           {"swizzle=32", "no narrower"},
                                           {"swizzle=96", "32, 64 or 128"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = shell("cudalab run --backend sim " BOXES " --json --set %s", cases[i][0]);
        assert_has(json_text_at(result_of(ran, "tma"), "message"), cases[i][1]);
        assert_int_equal(ran.code, 2);
    }
}

static void lock_step_is_simulated_and_not_compared(void **state) {
    (void)state;
    const json_t *result = result_of(run(LUCK " --variant lock --set warps=in-step --json"), "lock");
    assert_string_equal(json_text_at(result, "backend"), "sim");
    assert_string_equal(json_text_at(result, "time_kind"), "estimated");
    assert_int_equal(json_number_at(json_object_get(result, "params"), "n"), 4096);
    assert_has(run(LUCK " --set warps=in-step").out, "(simulated, in lock-step)");
}

static void programs_are_simulated_too(void **state) {
    (void)state;
    Ran ran = run("moods --lessons \"$ROOT/tests/fixtures/program_lessons\" --trust --variant racy --json");
    assert_string_equal(json_text_at(result_of(ran, "racy"), "verdict"), "wrong");
    assert_string_equal(json_text_at(first(result_of(ran, "racy"), "findings"), "file"), "moods.cu");
    assert_string_equal(json_text_at(first(result_of(ran, "racy"), "findings"), "backend"), "sim");
}

static void sizes_shrink_and_stay_awkward(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        // the lesson, what is set on a GPU, and the simulator's first parameter and grid
        {"italian/01", "", "524288", "auto"},
        {"italian/01", "n=1000", "1000", "auto"},
        {"italian/01", "n=2^27", "524288", "auto"},
        {"italian/01", "n=2^26+1", "523265", "auto"},
        {"italian/01", "n=10^7 block=100", "502400", "auto"},
        {"italian/01", "grid=2^17", "524288", "1024"},
        {"italian/01", "grid=2^18-1", "524288", "2047"},
        {"italian/01", "grid=2^18+1", "524288", "2049"},
        {"italian/01", "n=1000 grid=2^30", "1000", "16"},
        {"italian/04", "n=8191", "1023", "auto"},
        {"italian/04", "grid=512x256", "1280", "80x40"},
    };
    Catalog catalog;
    assert_true(catalog_load(NULL, &catalog, &(Error){0}));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int index = 0;
        assert_true(catalog_find(&catalog, cases[i][0], &index, &(Error){0}));
        Settings settings = {.subject = &catalog.entries[index].lesson->subject, .target = ON_GPU};
        for (char *rest = arena_string(shell_arena(), cases[i][1]); rest && *rest;)
            assert_true(settings_assign(&settings, strsep(&rest, " "), &(Error){0}));
        const Variant *variant = settings.subject->variants;
        while (variant->block.count)
            variant++;
        Settings small = settings_for_simulator(&settings, variant);
        assert_string_equal(arena_format(shell_arena(), "%lld", (long long)settings_value(&small, 0)), cases[i][2]);
        assert_string_equal(small.has_grid ? shape_label(small.grid).text : "auto", cases[i][3]);
    }
    catalog_free(&catalog);
}

static void pictures_have_the_gpus_values_and_the_simulators_threads(void **state) {
    (void)state;
    const char *text =
        run("strip --lessons \"$ROOT/tests/fixtures/picture_lessons\" --variant damaged --picture output").out;
    assert_has(text, "out[100000]");
    assert_has(text, "× 1 wrong  · 3 never written");
    assert_has(text, "written by thread 0 of block 0, line 10");
    assert_has(text, "Values from the GPU; threads simulated at n=5000\n");
    text = run(LUCK " --variant plain --picture launch").out;
    assert_has(text, "out[4096]");
    assert_has(text, "Simulated at n=4096\n");
    assert_has(run(LUCK " --variant plain --picture launch --set n=4096").out, "Simulated at these settings\n");
    assert_has(run(LUCK " --variant conflict --picture warp").out, "32 wavefronts, where 1 would do");
}

static void a_sweep_has_the_simulators_findings_at_each_point(void **state) {
    (void)state;
    Ran ran = shell("'%s' sweep --backend gpu " LUCK " --variant racy --over block=64,128 --csv", path_self());
    assert_has(ran.out, "\r\n64,racy,wrong,7,measured,6,8,");
    assert_has(ran.out, "\r\n128,racy,wrong,7,measured,6,8,");
    assert_has(ran.out, "race at line");
    ran = shell("'%s' sweep --backend gpu " LUCK " --variant lock --over warps=free,in-step --csv", path_self());
    assert_has(ran.out, "\r\nfree,lock,correct,7,measured,6,8,,best,");
    assert_has(ran.out, "\r\nin-step,lock,error,,estimated,");
}

static void one_key_switches_and_the_peak_is_measured(void **state) {
    (void)state;
    const char *knobs = "knobs --lessons \"$ROOT/tests/fixtures/sweep_lessons\"";
    start(140, 40, knobs);
    quit_lab();
    command(arena_format(shell_arena(), "'%s' --backend gpu %s", path_self(), knobs));
    see("is 0% of the peak, the 76696 GB/s");
    press("B Right");
    see("no clear difference");
    press("D");
    see("Now on the simulator, at block=256 grid=auto n=65536");
    assert_has(see("not compared"), "simulated H100");
    press("D");
    see("Now on the GPU, at block=256 grid=auto n=2^17");
    see("no clear difference");
    press("u");
    see("Back to block=128");
    press("s");
    const char *text = see("12 of 12 done");
    assert_has(text, "time in µs, measured");
    assert_null(strchr(text, '~'));
}

static void the_debugger_runs_on_the_simulator(void **state) {
    (void)state;
    Ran ran = shell("'%s' debug --backend gpu slovak/01 --variant unprotected --set n=4096 -x race", path_self());
    assert_int_equal(ran.code, 0);
    assert_has(ran.out, "Nothing orders these two");
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_debugger_runs_on_the_simulator),
        cmocka_unit_test(a_measured_time_gets_three_tries),
        cmocka_unit_test(a_simulated_finding_makes_a_measured_result_wrong),
        cmocka_unit_test(a_race_in_the_lessons_own_reference_is_found_too),
        cmocka_unit_test(counters_say_which_launch_they_are_of),
        cmocka_unit_test(a_variant_for_another_gpu_is_simulated_and_says_so),
        cmocka_unit_test(a_tensor_map_that_no_gpu_takes_is_refused),
        cmocka_unit_test(lock_step_is_simulated_and_not_compared),
        cmocka_unit_test(programs_are_simulated_too),
        cmocka_unit_test(pictures_have_the_gpus_values_and_the_simulators_threads),
        cmocka_unit_test(sizes_shrink_and_stay_awkward),
        cmocka_unit_test(a_sweep_has_the_simulators_findings_at_each_point),
        cmocka_unit_test_teardown(one_key_switches_and_the_peak_is_measured, stop),
    };
    return count > 1 ? play_cudalab(count, arguments) : cmocka_run_group_tests(tests, shell_open, shell_close);
}
