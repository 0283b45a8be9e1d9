// Numba programs, on the back end under test, with the Python that `make test` installs.
#include "base/file.h"
#include "base/json.h"
#include "device/limits.h"
#include "tests/support/tmux.h"

#include <stdlib.h>

static int open_with_programs(void **state) {
    unsetenv("PYTHONDONTWRITEBYTECODE"); // or each run compiles Numba anew
    return shell_open(state) || shell("cp -r \"$ROOT/tests/fixtures/numba\" 'my lab'").code;
}

static Ran exec(const char *arguments) {
    return shell("cudalab exec --backend %s %s", shell_backend(), arguments);
}

static const json_t *item(const json_t *object, const char *list, size_t index) {
    return json_array_get(json_object_get(object, list), index);
}

static const char features_print[] = "sum of squares 332833500\nthe kernel prints 7\nscaled 1800.0 timed True\n"
                                     "largest 999 arguments ['a b']\nreversed [63 62 61]\n";

static void a_program_runs_unchanged(void **state) {
    (void)state;
    Ran ran = exec("'my lab/features.py' --report r.json -- 'a b'");
    assert_string_equal(ran.out, features_print);
    assert_int_equal(ran.code, 0);
    const json_t *report = shell("cat r.json").json, *launch = item(report, "launches", 0);
    assert_string_equal(json_text_at(launch, "kernel"), "sum_squares");
    assert_true(json_number_at(launch, "registers") > 0);
    assert_int_equal(json_array_size(json_object_get(report, "remarks")), 0);
}

static void assert_finding(const json_t *finding, int line, const char *buffer, const char *advice) {
    assert_has(json_text_at(finding, "file"), "my lab/mistakes.py");
    assert_int_equal(json_int_at(finding, "line"), line);
    assert_string_equal(json_text_at(finding, "buffer"), buffer);
    assert_has(json_text_at(finding, "message"), advice);
}

static void mistakes_are_found_at_their_python_lines(void **state) {
    (void)state;
    Ran ran = shell("cudalab exec --backend sim 'my lab/mistakes.py' --report r.json");
    const json_t *report = shell("cat r.json").json;
    assert_int_equal(ran.code, 1);
    assert_finding(item(report, "findings", 0), 12, "tile", "Put cuda.syncthreads() between");
    assert_finding(item(report, "findings", 1), 17, "counts", "such as cuda.atomic.add");
    assert_finding(item(report, "findings", 2), 25, "", "The order is [blocks, threads]");
    assert_has(ran.err, "reads on_device[64], past its end");
    assert_has(ran.err, "CUDA_ERROR_ILLEGAL_ADDRESS");
    assert_null(strstr(ran.err, "sitecustomize"));
}

static void an_exception_passes_through(void **state) {
    (void)state;
    shell_write("raises.py", "import sys\nprint(__name__, sys.stdin.read())\nraise KeyError('mine')\n");
    Ran ran = shell("echo typed | cudalab exec --backend sim --report /dev/null raises.py"),
        plain = shell("echo typed | \"$ROOT/.venv/bin/python\" \"$(realpath raises.py)\"");
    assert_string_equal(ran.out, "__main__ typed\n\n");
    assert_string_equal(ran.err, plain.err);
    assert_int_equal(ran.code, 1);
}

static void what_is_missing_gets_a_sentence(void **state) {
    (void)state;
    static const struct {
        const char *versions, *words;
    } cases[] = {{"0 0", "./python lacks the package numba-cuda"},
                 {"0.4.0 2.0.0", "has numba-cuda 0.4.0, and cudalab needs version 0.30"},
                 {"0.30.4 2.10.1", "has NumPy 2.10.1"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_write("python", arena_format(shell_arena(), "#!/bin/sh\necho versions: %s\n", cases[i].versions));
        Ran ran = shell("chmod +x python; cudalab exec --backend sim 'my lab/features.py' --python ./python");
        assert_has(ran.err, cases[i].words);
        assert_has(ran.err, "run: ./python -m pip install 'numba-cuda[cu1");
        assert_int_equal(ran.code, 3);
    }
    Ran ran = shell("cudalab doctor --backend sim --python ./python");
    assert_has(ran.out, "fix: ./python -m pip install");
    assert_int_equal(ran.code, 0);
    assert_has(shell("cudalab doctor --backend sim").out, "numba-cuda 0.30.");
    assert_int_equal(exec("'my lab/features.py' --python ./nothing").code, 3);
    assert_int_equal(exec("'my lab/features.py' -DN=1").code, 2);
    assert_int_equal(exec("'my lab/features.py' 'my lab/helpers.py'").code, 2);

    shell_write("shares.py", "from numba import cuda\nprint('before')\ncuda.device_array(1).get_ipc_handle()\n");
    ran = shell("cudalab exec --backend sim shares.py");
    assert_string_equal(ran.out, "before\n");
    assert_has(ran.err, "lacks this part of the driver API, and the program calls cuIpcGetMemHandle");
    assert_int_equal(ran.code, 3);
}

static void other_processes_use_the_gpu_and_no_pool_waits_for_one_that_is_ended(void **state) {
    (void)state;
    Ran ran = shell("cudalab exec --backend sim 'my lab/processes.py' --report r.json");
    assert_string_equal(ran.out, "fork [1, 1]\nhere 1\nlate fork ['CUDA initialized before forking']\n");
    assert_has(ran.err, "processes.py:11: race");
    assert_has(ran.err, "Processes that the program started have launched kernels too");
    assert_has(ran.err, "the program calls cuIpcGetMemHandle");
    assert_null(strstr(ran.err, "signal"));
    assert_int_equal(ran.code, 3);
    assert_int_equal(json_array_size(json_object_get(shell("cat r.json").json, "launches")), 1);
}

static void a_void_function_of_c_and_a_lambda_are_called(void **state) {
    (void)state;
    Ran ran = exec("'my lab/calls_c.py'");
    assert_string_equal(ran.out, "C prints 42\n-128\n");
    assert_null(strstr(ran.err, "NumbaDebugInfoWarning"));
    assert_int_equal(ran.code, 0);
}

static void a_block_is_swept_by_replays(void **state) {
    (void)state;
    Ran ran = shell("cudalab sweep --backend %s 'my lab/features.py' --variant sum_squares --over block=32,64 --csv",
                    shell_backend());
    assert_has(ran.out, "64,sum_squares,correct");
    assert_has(ran.out, "32,sum_squares,wrong"); // it needs two warps
}

// cudalab takes the simulator's driver for NVIDIA's, so the recorder of a real GPU captures the launches.
static void the_recorder_for_gpus_captures_launches(void **state) {
    (void)state;
    DeviceFacts facts;
    assert_true(profile_load("h100", &facts, &(Error){0}));
    json_t *settings = json_pack("{so sb}", "facts", json_of_facts(&facts), "no_analysis", true);
    assert_int_equal(json_dump_file(settings, "settings.json", 0), 0);
    json_decref(settings);
    // The recorder takes that variable for itself, and the simulator needs it too.
    shell_write("my lab/played.py", "import os\nfrom numba import cuda\nos.environ['CUDALAB_RECORD_FD'] = '9'\n"
                                    "os.dup2(os.open('/dev/null', os.O_WRONLY), 9)\nimport mistakes\n");
    Ran ran = shell("LD_LIBRARY_PATH=\"$ROOT/build/driver\" CUDALAB_RUNTIME=$(cat settings.json) CUDALAB_RECORD_FD=9 "
                    "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=16384 \"$ROOT/build/cudalab\" exec --backend gpu "
                    "'my lab/played.py' --report r.json 9>/dev/null");
    const json_t *report = shell("cat r.json").json;
    if (!text_is(json_text_at(report, "backend"), "gpu"))
        fail_msg("%s", ran.err);
    assert_has(ran.err, "mistakes.py:12: race");
    assert_has(ran.err, "reads counts[0]");
    assert_has(ran.err, "reads on_device[64], past its end");
    assert_string_equal(json_text_at(item(report, "findings", 0), "backend"), "sim");
}

static void a_key_opens_a_lessons_numba_version(void **state) {
    (void)state;
    start_until(140, 40, "slovak/03 --set rows=4 --set columns=32", "any-block");
    press("N");
    see("shows an exercise's answer");
    press("y");
    see("row_by_warp  ✓ correct");
    see("row_by_block ✓ correct");
    see("total = own_share(matrix[row], x)");
    assert_int_equal(
        shell("cmp cudalab/work/slovak/03-warp-shuffle.py \"$ROOT/kernels/slovak/03-warp-shuffle.py\"").code, 0);
    show_picture("PTX");
    see("shfl.sync.down");
    press("q");
    see("any-block");
}

static void the_other_numba_versions_are_right(void **state) {
    (void)state;
    Ran ran = exec("\"$ROOT/kernels/slovak/02-reduction.py\"");
    assert_string_equal(ran.out, "sum_tree is right\nsum_library is right\n");
    assert_int_equal(ran.code, 0);
    ran = exec("\"$ROOT/kernels/slovak/01-histogram.py\"");
    assert_string_equal(ran.out, "count_unprotected is wrong\ncount_global is right\ncount_shared is right\n");
    assert_has(ran.err, "01-histogram.py:16: race");
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_runs_unchanged),
        cmocka_unit_test(mistakes_are_found_at_their_python_lines),
        cmocka_unit_test(an_exception_passes_through),
        cmocka_unit_test(what_is_missing_gets_a_sentence),
        cmocka_unit_test(other_processes_use_the_gpu_and_no_pool_waits_for_one_that_is_ended),
        cmocka_unit_test(a_void_function_of_c_and_a_lambda_are_called),
        cmocka_unit_test(a_block_is_swept_by_replays),
        cmocka_unit_test(the_recorder_for_gpus_captures_launches),
        cmocka_unit_test_teardown(a_key_opens_a_lessons_numba_version, stop),
        cmocka_unit_test(the_other_numba_versions_are_right),
    };
    cmocka_set_test_filter(count > 1 ? arguments[1] : NULL);
    return cmocka_run_group_tests(tests, open_with_programs, shell_close);
}
