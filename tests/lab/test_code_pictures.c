// The timeline, PTX, SASS, and the reports of the compiler and the sanitizer, on the screen and as text.
#include "base/file.h"
#include "listing/listing.h"
#include "tests/support/tmux.h"
#include "toolkit/toolkit.h"
#include "tui/picture/timeline.h"
#include "worker/code_job.h"

#include <stdlib.h>

#define PACK "--lessons \"$ROOT/tests/fixtures/code_lessons\" --trust "
#define EXERCISE "--lessons \"$ROOT/tests/fixtures/exercise_lessons\" doubling "

static const int sizes[][2] = {{80, 24}, {140, 40}};

static bool on_gpu(void) {
    return text_is(shell_backend(), "gpu");
}

static Ran run(const char *arguments) {
    return shell("cudalab run --backend %s %s", shell_backend(), arguments);
}

static const char *line_with(const char *text, const char *words) {
    assert_has(text, words);
    const char *at = strstr(text, words);
    while (at > text && at[-1] != '\n')
        at--;
    return arena_copy(shell_arena(), at, strcspn(at, "\n"));
}

// With the picture over the whole screen.
static void start_large(size_t size, const char *arguments) {
    start(sizes[size][0], sizes[size][1], arguments);
    press("z");
    see("z back");
}

static void ptx_follows_the_launch_and_the_architecture(void **state) {
    for (size_t size = 0; size < COUNT_OF(sizes); stop(state), size++) {
        start_large(size, PACK "mirror");
        see("mirror<64>  ");
        assert_has(see("↳ ld 4 sect, sh 1 wf"), "ld.global.f32");
        see("1 ld.global.f32  1 st.shared.f32  1 bar.sync");
        press("G");
        assert_has(line_with(see("__syncthreads();"), "__syncthreads();"), "bar.sync");
        press("g Right");
        assert_null(strstr(see("mirror<128>  "), "mirror<64>"));
        press("]");
        see("your choice: compiled, not run");
        press("[");
        wait_until("your choice", false);
        assert_null(strstr(see_idle(), "your choice"));
    }
}

static void the_compiler_names_its_options_and_the_kernels_needs(void **state) {
    for (size_t size = 0; size < COUNT_OF(sizes); stop(state), size++) {
        start_large(size, PACK "mirror --arch sm_86");
        press("v v");
        const char *shown = see("ptxas for sm_86");
        assert_has(line_with(shown, "mirror<64> "), "256 B");
        assert_has(shown, "--ptxas-options=-v");
        press("Right");
        assert_has(line_with(see("mirror<128> "), "mirror<128> "), "512 B");
        press("G");
        assert_has(see("512 bytes smem"), "'sm_86'");
    }
}

static void sass_is_nvdisasms_or_a_sentence(void **state) {
    bool installed = listing_disassembler(shell_arena()) != NULL;
    for (size_t size = 0; size < COUNT_OF(sizes); stop(state), size++) {
        start_large(size, PACK "mirror");
        press("v");
        if (installed)
            assert_has(see("SASS for sm_"), "S2R");
        else
            assert_null(strstr(see("takes NVIDIA's nvdisasm"), "instructions"));
    }
}

// The stand-in prints a part of what nvdisasm 13.0 does, in a toolkit that has nothing else of its own.
static void sass_is_linked_to_the_innermost_line_of_the_source(void **state) {
    const Toolkit *toolkit = NULL;
    assert_true(toolkit_find(&toolkit, &(Error){0}));
    assert_int_equal(shell("mkdir -p kit/bin && ln -s '%s' kit/lib64", file_parent(shell_arena(), toolkit->nvrtc)).code,
                     0);
    shell_write("kit/bin/nvdisasm",
                "#!/bin/sh\ncat <<'END'\n\n_Z7overrunPKfPfi:\n.text._Z7overrunPKfPfi:\n"
                "\t//## File \"/cuda/include/a.hpp\", line 202 inlined at \"/x/mirror.cu\", line 12\n"
                "\t//## File \"/x/mirror.cu\", line 12 inlined at \"/x/mirror.cu\", line 9\n"
                "\t//## File \"/x/mirror.cu\", line 9\n"
                "        /*0000*/               @P0 EXIT ;\n"
                "\t//## File \"/x/mirror.cu\", line 13\n"
                "        /*0010*/                   STG.E desc[UR6][R2.64], RZ ;\n"
                ".L_x_0:\n        /*0020*/                   BRA `(.L_x_0);\n"
                "        /*0030*/                   NOP;\nEND\n");
    const char *text = shell("chmod +x kit/bin/nvdisasm; CUDALAB_TOOLKIT=$PWD/kit cudalab run --backend sim " PACK
                             "mirror --variant overrun --picture sass")
                           .out;
    assert_has(text, "overrun  2 instructions, 0 branches");
    assert_has(line_with(text, "@P0 EXIT"), "12 if (i == 0)");
    assert_has(line_with(text, "desc[UR6]"), "13 out[n] = 0;");
    assert_has(text, "↳ ✗ out-of-bounds");
    for (size_t size = 0; size < COUNT_OF(sizes); stop(state), size++) {
        start(sizes[size][0], sizes[size][1], PACK "mirror");
        quit_lab();
        command("CUDALAB_TOOLKIT=$PWD/kit lab " PACK "mirror");
        see("q quit");
        press("z v Down");
        assert_has(line_with(see("desc[UR6]"), "desc[UR6]"), "13 out[n] = 0;");
    }
}

static void nvdisasm_is_found_where_cuobjdump_finds_it(void **state) {
    (void)state;
    if (listing_disassembler(shell_arena()) || toolkit_program(shell_arena(), "cuobjdump"))
        skip();
    shell("mkdir -p links real && printf '#!/bin/sh\\n' >real/cuobjdump && chmod +x real/cuobjdump && "
          "ln -s ../real/cuobjdump links/");
    assert_has(shell("PATH=$PWD/links:$PATH cudalab run --backend sim " PACK "mirror --picture sass").out, "even with");
    shell("cp real/cuobjdump real/nvdisasm");
    assert_has(shell("PATH=$PWD/links:$PATH cudalab run --backend sim " PACK "mirror --picture sass").out, "SASS for");
    assert_has(shell("NVDISASM_PATH=$PWD/real cudalab run --backend sim " PACK "mirror --picture sass").out,
               "SASS for");
}

static void counters_are_in_the_margin_or_under_their_line(void **state) {
    for (size_t size = 0; size < COUNT_OF(sizes); stop(state), size++) {
        start(sizes[size][0], sizes[size][1], PACK "mirror");
        press("c");
        assert_has(line_with(see("ld 4 sect   │"), "ld 4 sect   │"), "in[");
        shell(TMUX "resize-window -x 100 -y 40");
        see("    ↳ ld 4 sect, sh 1 wf");
    }
}

static void the_sanitizer_reports_or_says_what_it_needs(void **state) {
    bool can = on_gpu() && toolkit_program(shell_arena(), "compute-sanitizer");
    for (size_t size = 0; size < COUNT_OF(sizes); stop(state), size++) {
        start_large(size, PACK "mirror");
        press("v v v Down");
        if (can)
            assert_has(see("Invalid __global__ write of size 4"), "mirror.cu:13");
        else
            assert_has(see("mirror.cu:13: out-of-bounds"), on_gpu() ? "is not installed" : "needs a real GPU");
        if (!can)
            see("line 13: out[n] = 0;");
    }
}

// The stand-in reports its arguments and its input, and answers as a worker whose kernel did not run.
static void the_sanitizer_wraps_a_worker_that_runs_the_row_bare(void **state) {
    (void)state;
    const Toolkit *toolkit = NULL;
    assert_true(toolkit_find(&toolkit, &(Error){0}));
    if (file_match(shell_arena(), toolkit->root, "bin/compute-sanitizer") ||
        file_match(shell_arena(), toolkit->root, "env/bin/compute-sanitizer"))
        skip();
    assert_int_equal(shell("mkdir -p tools").code, 0);
    shell_write("tools/compute-sanitizer",
                "#!/bin/sh\n{ echo \"$@\"; cat; } >\"$4\"\n"
                "echo '{\"event\":\"result\",\"verdict\":\"error\",\"message\":\"no room\"}'\n");
    assert_int_equal(shell("chmod +x tools/compute-sanitizer").code, 0);
    const char *path = arena_string(shell_arena(), getenv("PATH"));
    setenv("PATH", arena_format(shell_arena(), "tools:%s", path), 1);
    Job job = {.message = json_pack("{ss s{ss ss}}", "op", "run", "picture", "name", "sanitizer", "tool", "racecheck")};
    Device gpu = {.ops = &(DeviceOps){.clock = &(DeviceClock){0}}};
    Outcome outcome;
    code_job_execute(&gpu, &(ProgramHost){.device = 1}, &job, &(Control){0}, &outcome);
    setenv("PATH", path, 1);
    const char *report = json_text_at(outcome.picture, "report");
    assert_has(report, "--tool racecheck");
    assert_has(report, " worker --backend=gpu --device=1\n");
    assert_has(report, "\"bare\":true");
    assert_null(strstr(report, "\"picture\""));
    assert_string_equal(json_text_at(outcome.picture, "failure"), "no room");
    outcome_free(&outcome);
    job_free(&job);
}

static void streams_overlap_on_the_timeline(void **state) {
    for (size_t size = 0; size < COUNT_OF(sizes); stop(state), size++) {
        start_large(size, PACK "pipeline --set streams=8");
        const char *shown = see("stream 8");
        assert_has(shown, on_gpu() ? "(measured)" : "(estimated)");
        assert_has(shown, "overlaps into");
        assert_has(line_with(shown, "at once"), "2");
        press("i");
        see("zoom 2x");
        press("o Down");
        assert_has(see("└─ leaf<<<1, 1>>> × 6"), "7 child launches, 2 deep");
    }
    const char *text = run(PACK "pipeline --variant flat --set streams=1 --picture timeline").out;
    assert_has(text, "with no overlap");
    assert_null(strstr(text, "stream 2"));
}

// Frees the result.
static const char *timeline_of(Result result) {
    Lab *lab = ARENA_NEW(shell_arena(), Lab, 1);
    lab->results[0] = result;
    lab->results[0].state = RESULT_DONE;
    Page page = {.width = 50};
    timeline_painter.draw(&page, &(Scene){.lab = lab, .height = 24, .viewpoint = &(Viewpoint){0}, .printed = true});
    Text text = {0};
    page_text(&page, &text);
    const char *kept = arena_string(shell_arena(), text_string(&text));
    text_free(&text);
    page_free(&page);
    result_clear(&result);
    return kept;
}

static void add_launch(Launches *launches, const char *kernel, int depth, int stream, double start) {
    launches_add(launches, &(LaunchRecord){.kernel = kernel,
                                           .grid = {{1, 1, 1}},
                                           .block = {{1, 1, 1}},
                                           .depth = depth,
                                           .activity = {stream, true, start, 10}});
}

static void the_timeline_is_to_scale_and_cuts_long_waits(void **state) {
    (void)state;
    Result result = {.is_program = true};
    add_launch(&result.launches, "k", 0, 13, 10);
    copies_add(&result.copies, &(CopyRecord){.kind = COPY_HOST_TO_DEVICE, .activity = {14, true, 0, 20}});
    const char *text = timeline_of(result);
    assert_has(text, "30.0 µs of work overlaps into 20.0 µs: 1.50x");
    assert_has(text, "stream 1  ····················███████████████████▉\n"
                     "stream 2  ▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒\n"
                     "at once   1111111111111111111122222222222222222222\n");
    result = (Result){.is_program = true};
    add_launch(&result.launches, "k", 0, 0, 0);
    add_launch(&result.launches, "k", 0, 0, 1000);
    text = timeline_of(result);
    assert_has(line_with(text, "default"), "▉┊");
    assert_has(text, " 1005");
    assert_has(text, "990 µs idle, cut out");
}

static void beside_a_gpu_the_children_are_the_simulators(void **state) {
    (void)state;
    Result result = {.is_program = true, .simulation = must(calloc(1, sizeof(Simulation)))};
    result.simulation->params = json_pack("{si}", "n", 100);
    add_launch(&result.launches, "root", 0, 0, 0);
    static const char *const kernels[] = {"root", "a", "b", "a", "a"};
    static const int depths[] = {0, 1, 2, 1, 1};
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        add_launch(&result.simulation->launches, kernels[i], depths[i], 0, 10 * (double)i);
    const char *text = timeline_of(result);
    assert_has(text, "simulator's");
    assert_has(text, "n=100");
    assert_has(text, "root<<<1, 1>>>  ~10.0 µs\n"
                     "├─ a<<<1, 1>>>  ~10.0 µs\n"
                     "│  └─ b<<<1, 1>>>  ~10.0 µs\n"
                     "└─ a<<<1, 1>>> × 2  ~20.0 µs\n");
}

static void a_program_lists_the_kernels_that_it_launched(void **state) {
    (void)state;
    const char *text = run(PACK "pipeline --variant nested --picture ptx").out;
    assert_has(text, "\nleaf  1 instruction");
    assert_has(text, "st.global.u32");
    assert_null(strstr(text, "never_launched"));
    text = run(PACK "pipeline --variant flat --picture compiler").out;
    assert_has(text, "$ nvcc -");
    assert_has(text, "-rdc=true");
    assert_has(text, "Compiling entry function '_Z4workPi'");
    assert_null(strstr(text, "leaf"));
}

static void an_open_exercise_keeps_its_lines(void **state) {
    (void)state;
    const char *text = run(EXERCISE "--picture ptx").out;
    assert_has(text, "(hidden: the exercise)");
    assert_null(strstr(text, "secret"));
    assert_null(strstr(text, "st.global"));
    assert_int_equal(shell("cudalab hint " EXERCISE "--solution --yes").code, 0);
    assert_has(run(EXERCISE "--picture ptx").out, "int secret");
    assert_int_equal(shell("rm -r cudalab").code, 0);
}

static void an_answer_that_does_not_compile_has_its_errors_in_each_picture(void **state) {
    static const char *const titles[] = {"Output", "Launch", "Warp", "Timeline", "PTX", "Compiler"};
    (void)state;
    shell_write("answer.cu", "int broken = nowhere;\n");
    shell("VISUAL='cp answer.cu' cudalab edit " EXERCISE);
    start(140, 40, EXERCISE);
    see("yours");
    press("Tab Down Down Down");
    see("▸ yours");
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        show_picture(titles[i]);
        see("int broken = nowhere;");
    }
}

static void bad_requests_are_named(void **state) {
    (void)state;
    Ran ran = run(PACK "mirror --picture pxt");
    assert_int_equal(ran.code, 2);
    assert_has(ran.err, "unknown picture");
    assert_int_equal(run(PACK "mirror --picture ptx --json").code, 2);
    assert_int_equal(run(PACK "mirror --picture ptx --arch hopper").code, 2);
    assert_has(run(PACK "mirror --picture ptx --arch sm_13").out, "cannot compile for sm_13. It knows");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(ptx_follows_the_launch_and_the_architecture, stop),
        cmocka_unit_test_teardown(the_compiler_names_its_options_and_the_kernels_needs, stop),
        cmocka_unit_test_teardown(sass_is_nvdisasms_or_a_sentence, stop),
        cmocka_unit_test_teardown(sass_is_linked_to_the_innermost_line_of_the_source, stop),
        cmocka_unit_test(nvdisasm_is_found_where_cuobjdump_finds_it),
        cmocka_unit_test_teardown(counters_are_in_the_margin_or_under_their_line, stop),
        cmocka_unit_test_teardown(the_sanitizer_reports_or_says_what_it_needs, stop),
        cmocka_unit_test(the_sanitizer_wraps_a_worker_that_runs_the_row_bare),
        cmocka_unit_test_teardown(streams_overlap_on_the_timeline, stop),
        cmocka_unit_test(the_timeline_is_to_scale_and_cuts_long_waits),
        cmocka_unit_test(beside_a_gpu_the_children_are_the_simulators),
        cmocka_unit_test(a_program_lists_the_kernels_that_it_launched),
        cmocka_unit_test(an_open_exercise_keeps_its_lines),
        cmocka_unit_test_teardown(an_answer_that_does_not_compile_has_its_errors_in_each_picture, stop),
        cmocka_unit_test(bad_requests_are_named),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
