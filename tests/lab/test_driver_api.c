// Programs that call the driver API, on the back end under test.
#include "base/json.h"
#include "tests/support/shell.h"
#include "toolkit/toolkit.h"

#define FOLDER "\"$ROOT/tests/fixtures/driver\""

static Ran exec(const char *arguments) {
    return shell("cudalab exec --backend %s " FOLDER "/%s", shell_backend(), arguments);
}

static void compile(const char *options) {
    const Toolkit *toolkit = NULL;
    assert_true(toolkit_find(&toolkit, &(Error){0}));
    assert_int_equal(shell("'%s' %s " FOLDER "/kernels.cu", toolkit->nvcc, options).code, 0);
}

static void ptx_and_fat_binaries_are_loaded(void **state) {
    (void)state;
    compile("-ptx -lineinfo -arch=compute_75");
    compile("-fatbin -arch=sm_75");
    Ran ran = exec("load.cpp -lcuda -- kernels.ptx kernels.fatbin");
    assert_string_equal(ran.out, "1007 2007 ");
    assert_has(ran.err, "scale ");
    assert_int_equal(ran.code, 0);

    ran = shell("cudalab exec --backend sim " FOLDER "/load.cpp -lcuda -- race kernels.ptx");
    assert_has(ran.err, "kernels.cu:10");
    assert_has(ran.err, "data[0]");
    assert_int_equal(ran.code, 1);
    ran = shell("cudalab run --backend sim --json --variant scale --set block=64 " FOLDER "/load.cpp -- kernels.ptx");
    assert_string_equal(json_text_at(result_of(ran, "scale"), "verdict"), "correct");
}

static void machine_code_needs_its_ptx(void **state) {
    (void)state;
    compile("-cubin -arch=sm_90 -o bare.cubin");
    compile("-cubin -arch=sm_90 -lineinfo -o lined.cubin");
    Ran ran = shell("cudalab exec --backend sim " FOLDER "/load.cpp -lcuda -- lined.cubin bare.cubin");
    assert_string_equal(ran.out, "1007 ");
    assert_has(ran.err, "the simulator lacks a way to run machine code");
    assert_int_equal(ran.code, 3);
    ran = shell("head -c 700 lined.cubin >cut.cubin; head -c 700 /dev/zero >zeros; for file in cut.cubin zeros; do "
                "cudalab exec --backend sim " FOLDER "/load.cpp -lcuda -- $file; done");
    assert_string_equal(ran.out, "line 17: CUDA_ERROR_INVALID_IMAGE\nline 17: CUDA_ERROR_INVALID_IMAGE\n");
}

static void nvrtc_the_linker_and_libraries_work(void **state) {
    (void)state;
    Ran ran = exec("compiled.cpp -lnvrtc -lcuda");
    assert_string_equal(ran.out, "43 51 59 67, timed 1, block 256\n");
    assert_int_equal(ran.code, 0);
}

static void both_apis_share_the_context_and_errors_have_the_drivers_codes(void **state) {
    (void)state;
    Ran ran = exec("mixed.cu");
    assert_string_equal(ran.out, "CUDA_ERROR_NOT_INITIALIZED\nCUDA_ERROR_INVALID_CONTEXT\nprimary is current: 1\n16\n"
                                 "CUDA_ERROR_INVALID_PTX, a PTX JIT compilation failed, with a log: 1\n"
                                 "CUDA_ERROR_INVALID_VALUE\nCUDA_ERROR_INVALID_VALUE\nCUDA_ERROR_FILE_NOT_FOUND\n"
                                 "the runtime's last error: 0\nCUDA_ERROR_INVALID_CONTEXT\n");
    if (!text_is(shell_backend(), "sim"))
        return;
    assert_has(ran.err, "mixed.cu:14");
    assert_has(ran.err, "cuMemAlloc fails with CUDA_ERROR_INVALID_CONTEXT");
    assert_has(ran.err, "add never runs (CUDA_ERROR_INVALID_VALUE)");
    assert_has(ran.err, "but memory has only 4 bytes");
    assert_null(strstr(ran.err, "cudaGetLastError"));
}

static void each_form_of_a_function_has_its_own_default_stream(void **state) {
    (void)state;
    assert_int_equal(shell("cudalab exec --backend sim " FOLDER "/per_thread.cpp -lcuda -- legacy").code, 0);
    assert_has(shell("cudalab exec --backend sim " FOLDER "/per_thread.cpp -lcuda -- own").err,
               "per_thread.cpp:20: race");
}

static void children_have_a_gpu_unless_forked_after_its_start(void **state) {
    (void)state;
    Ran ran = shell("cudalab exec --backend sim " FOLDER "/processes.cu");
    assert_string_equal(ran.out, "early: cudaSuccess 6\nparent: cudaSuccess 6\nlate: cudaErrorInitializationError 0\n"
                                 "executed: cudaSuccess 6\n");
    assert_has(ran.err, "cudalab: 1 launch on");
    assert_has(ran.err, "Processes that the program started have launched kernels too");
    assert_int_equal(ran.code, 0);
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ptx_and_fat_binaries_are_loaded),
        cmocka_unit_test(machine_code_needs_its_ptx),
        cmocka_unit_test(each_form_of_a_function_has_its_own_default_stream),
        cmocka_unit_test(children_have_a_gpu_unless_forked_after_its_start),
        cmocka_unit_test(nvrtc_the_linker_and_libraries_work),
        cmocka_unit_test(both_apis_share_the_context_and_errors_have_the_drivers_codes),
    };
    cmocka_set_test_filter(count > 1 ? arguments[1] : NULL);
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
