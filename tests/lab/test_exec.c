// cudalab exec on the back end under test. Each program in tests/fixtures/programs must print what an H100 printed.
#include "base/file.h"
#include "base/json.h"
#include "tests/support/shell.h"
#include "toolkit/toolkit.h"

#include <glob.h>
#include <signal.h>

static Ran exec(const char *arguments) {
    return shell("cudalab exec --backend %s %s", shell_backend(), arguments);
}

static bool on_simulator(void) {
    return text_is(shell_backend(), "sim");
}

static bool is_left_out(const char *name) {
    const Toolkit *toolkit = NULL;
    assert_true(toolkit_find(&toolkit, &(Error){0}));
    if (text_is(name, "monte_carlo.cu")) // a small toolkit has no cuRAND
        return !file_match(shell_arena(), toolkit->include, "curand_kernel.h");
    if (text_is(name, "cublas.cu")) // nor cuBLAS
        return !file_match(shell_arena(), toolkit->include, "cublas_v2.h");
    return text_is(name, "no_wait.cu") && !on_simulator(); // CUPTI's flush at exit prints what would be lost
}

static void programs_print_what_a_gpu_prints(void **state) {
    (void)state;
    glob_t found;
    assert_int_equal(glob(arena_format(shell_arena(), "%s/tests/fixtures/programs/*.cu", path_home()), 0, NULL, &found),
                     0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = file_name(found.gl_pathv[i]);
        if (is_left_out(name))
            continue;
        Ran ran = exec(arena_format(shell_arena(), "\"$ROOT/tests/fixtures/programs/%s\"", name));
        const char *wanted = shell("cat \"$ROOT/tests/fixtures/programs/%.*s.txt\"", (int)strcspn(name, "."), name).out;
        if (!text_is(ran.out, wanted) || ran.code != (strstr(name, "error") != NULL))
            fail_msg("%s: exit %d\n%s\n%s", name, ran.code, ran.err, ran.out);
    }
    globfree(&found);
}

static void the_report_lists_launches_and_copies(void **state) {
    (void)state;
    assert_string_equal(exec("\"$ROOT/tests/fixtures/programs/patterns.cu\" --report r.json --no-analysis").err, "");
    const json_t *report = shell("cat r.json").json, *launches = json_object_get(report, "launches"),
                 *tile = json_array_get(launches, 15);
    Shape block;
    assert_string_equal(json_text_at(report, "backend"), shell_backend());
    assert_int_equal(json_array_size(launches), 26);
    assert_string_equal(json_text_at(tile, "kernel"), "transpose_tile<16, 1>");
    assert_true(json_to_shape(json_object_get(tile, "block"), &block) && shape_volume(block) == 256);
    assert_int_equal(json_is_null(json_object_get(tile, "time_us")), on_simulator());
    exec("\"$ROOT/tests/fixtures/programs/matmul.cu\" --report r.json");
    assert_string_equal(json_text_at(json_array_get(json_object_get(shell("cat r.json").json, "copies"), 0), "kind"),
                        "host-to-device");
}

static void files_headers_arguments_input_and_status_pass_through(void **state) {
    (void)state;
    shell_write("ödev 1/my headers/factor.h", "#define FACTOR 2\n");
    shell_write("ödev 1/scale.cu",
                "#include \"factor.h\"\n__device__ int scale(int x) { return FACTOR * x + OFFSET; }\n");
    shell_write(
        "ödev 1/run.cu",
        "__device__ int scale(int);\n__global__ void apply(int *x) { *x = scale(*x); }\n"
        "int run(int x) { int *d; cudaMalloc(&d, 4); cudaMemcpy(d, &x, 4, cudaMemcpyDefault); apply<<<1, 1>>>(d);\n"
        "cudaMemcpy(&x, d, 4, cudaMemcpyDefault); return x; }\n");
    shell_write("ödev 1/main.cpp", "#include <cstdio>\nint run(int);\n"
                                   "int main(int, char **words) { int x; return scanf(\"%d\", &x) + 6 * !!printf(\"%s "
                                   "\\033 %d\", words[1], run(x)); }\n");
    shell_write("input", "10");
    const char *arguments = "'ödev 1'/*.c* -I 'ödev 1/my headers' '-DOFFSET=min(1,2)' -- '--a b' <input";
    Ran ran = exec(arguments);
    assert_string_equal(ran.out, "--a b \033 21");
    assert_has(ran.err, "apply ");
    assert_int_equal(ran.code, 7);

    const char *listing = "ls -i \"$XDG_CACHE_HOME/cudalab/programs\"",
               *before = shell("touch 'ödev 1'/*.cu; %s", listing).out;
    assert_int_equal(exec(arguments).code, 7);
    assert_string_equal(shell("%s", listing).out, before);
    shell_write("ödev 1/my headers/factor.h", "#define FACTOR 3\n");
    assert_string_equal(exec(arguments).out, "--a b \033 31");
}

static void a_line_from_a_makefile_builds_and_writes_nothing(void **state) {
    (void)state;
    shell_write("flags.cu", "#include <cstdio>\n__global__ void divide(float *x) { *x = 1 / *x; }\n"
                            "int main() { float *x; cudaMallocHost(&x, 4); *x = 1e38f; divide<<<1, 1>>>(x);\n"
                            "cudaDeviceSynchronize(); printf(\"%ld %d\", __cplusplus, *x > 0);\n"
                            "#ifndef __OPTIMIZE__\nprintf(\" plain\");\n#endif\n"
                            "#ifdef __CUDACC_RDC__\nprintf(\" rdc\");\n#endif\n"
                            "#ifdef __CHAR_UNSIGNED__\nprintf(\" unsigned\");\n#endif\n}\n");
    assert_string_equal(exec("flags.cu -Xcompiler -fsigned-char").out, "201703 1");
    Ran ran = exec("-O3 -O0 --std c++14 -gencode arch=compute_52,code=sm_52 -m64 -g -lineinfo -Wall -rdc=true "
                   "--use_fast_math -Xcompiler '-Wextra -funsigned-char' -Xptxas=-v -maxrregcount 32 --extended-lambda "
                   "-o made flags.cu -L/nowhere -lcudart -lcuda -lm");
    assert_string_equal(ran.out, "201402 0 plain rdc unsigned");
    assert_has(ran.err, ", and not for sm_52.\n");
    assert_has(ran.err, "ptxas info");
    assert_null(strstr(ran.err, "warning"));
    assert_int_equal(shell("test -e made").code, 1);
    ran = exec("flags.cu -G -arch=native -Xcompiler=-fsigned-char");
    assert_string_equal(ran.out, "201703 1");
    assert_null(strstr(ran.err, "not for"));
    assert_null(strstr(ran.err, "warning"));
}

static void own_libraries_are_linked_and_a_changed_one_is_noticed(void **state) {
    (void)state;
    shell_write("linked.cu", "extern \"C\" { int one(), cudaTwo(); }\nint main() { return 10 * one() + cudaTwo(); }\n");
    const char *make = "mkdir -p 'my libs;(1)' && cd 'my libs;(1)' && echo 'int one() { return %d; }' >one.c && "
                       "echo 'int cudaTwo() { return 2; }' >two.c && cc -c one.c && ar rcs libone.a one.o && "
                       "cc -shared -o ../libtwo.so two.c";
    for (int value = 1; value <= 2; value++) {
        assert_int_equal(shell(make, value).code, 0);
        assert_int_equal(exec("linked.cu -L 'my libs;(1)' -L. -lone -l two").code, 10 * value + 2);
    }
    assert_has(shell("mv libtwo.so my\\ libs*; cudalab exec linked.cu -L my\\ libs* -lone -ltwo").err, "to a shell");
    assert_int_equal(shell("echo 'int cublasInit(); int one() { return cublasInit(); }' >one.c && cc -c one.c && "
                           "ar rcs libone.a one.o && cp my\\ libs*/libtwo.so .")
                         .code,
                     0);
    assert_has(shell("cudalab exec --backend sim linked.cu -L. -lone -ltwo -lcublas").err,
               "lacks this part of cuBLAS, and the program calls cublasInit");
    shell_write("maps.cu", "#include <cstdio>\nint main() { FILE *maps = fopen(\"/proc/self/maps\", \"r\");\n"
                           "for (int c; (c = getc(maps)) != EOF;) putchar(c); }\n");
    Ran ran = shell("cudalab exec --backend sim maps.cu -Wl,--no-as-needed -lcudart -lcublas -lcufft_static -lcuda");
    assert_has(ran.out, "libcudalab-runtime");
    assert_null(strstr(ran.out, "libcudart"));
    assert_null(strstr(ran.out, "libcublas"));
    assert_null(strstr(ran.out, "openblas"));
}

static void bad_programs_end_with_a_message(void **state) {
    (void)state;
    shell_write("broken.cu", "int main() { return missing; }\n");
    shell_write("kernel.cu", "__global__ void alone() {}\n");
    shell_write("a,b.cu", "int main() {}\n");
    shell_write("odd$HOME.cu", "int main() {}\n");
    shell_write(
        "wild.cu",
        "#include <cstdio>\n#include <unistd.h>\n"
        "int main(int count, char **) { int *d; cudaMalloc(&d, 4); if (count == 1) return *d;\n"
        "if (int child = fork()) { printf(\"%d\", child); fflush(stdout); } else setsid();\nfor (;;) pause(); }\n");
    static const struct {
        const char *arguments;
        int code;
        const char *words;
    } cases[] = {{"", 2, "which file?"},
                 {"none.cu", 2, "none.cu: cannot be read"},
                 {"broken.cu 5", 2, "follow --"},
                 {"broken.cu -n 5", 2, "-n is none of the options"},
                 {"broken.cu -ptx", 2, "no program to run"},
                 {"broken.cu -m32", 2, "-m takes one of 64"},
                 {"broken.cu -std", 2, "-std needs a value"},
                 {"broken.cu -arch=hopper", 2, "such as sm_86"},
                 {"broken.cu --use_fast_math=1", 2, "takes no value"},
                 {"broken.cu -Xcompiler '-Wall;true'", 2, "to a shell"},
                 {"broken.cu '-lm&'", 2, "to a shell"},
                 {"broken.cu -Xcompiler -static", 2, "leave out -Xcompiler -static"},
                 {"broken.cu -Xlinker -lcudart", 2, "write -lcudart without -Xlinker"},
                 {"broken.cu -include none.h", 2, "none.h: cannot be read"},
                 {"a,b.cu", 2, "comma"},
                 {"kernel.cu", 1, "no main function"},
                 {"odd*.cu", 2, "nvcc cannot take"},
                 {"broken.cu", 1, "\"missing\" is undefined"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = exec(cases[i].arguments);
        assert_has(ran.err, cases[i].words);
        assert_int_equal(ran.code, cases[i].code);
    }
    Ran ran = exec("wild.cu");
    assert_has(ran.err, on_simulator() ? "host code uses a pointer to d (device memory)" : "use a device pointer");
    assert_int_equal(ran.code, on_simulator() ? 1 : 128 + SIGSEGV);
    ran = exec("wild.cu --timeout 3 -- endless");
    assert_has(ran.err, "hang: time-out after 3 s");
    assert_int_equal(ran.code, 1);
    assert_true(ran.out[0] && !file_exists(arena_format(shell_arena(), "/proc/%s", ran.out)));
}

static void the_simulator_names_what_it_lacks(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"int main() { return cudaFreeMipmappedArray(0); }", "lacks mipmapped arrays"},
        {"int main() { return cudaIpcGetMemHandle(0, 0); }", "lacks memory and events that processes share"},
        {"#include \"absent/cublas_v2.h\"", "this CUDA Toolkit has no headers for it"},
        {"extern \"C\" int cublasLtCreate(void *); int main() { return cublasLtCreate(0); }",
         "lacks this part of cuBLAS"},
        {"__global__ void k(int *x) {\nasm volatile(\"vshl.u32.u32.u32.clamp %0, %0, %0;\" : \"+r\"(*x)); }\n"
         "int main() { int *x; cudaMalloc(&x, 4); cudaMemset(x, 0, 4); k<<<1, 1>>>(x); cudaDeviceSynchronize(); }",
         "lacks.cu:2: the simulator lacks the instruction vshl"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_write("lacks.cu", cases[i][0]);
        Ran ran = shell("cudalab exec lacks.cu --backend sim");
        assert_has(ran.err, cases[i][1]);
        assert_string_equal(strchr(ran.err, '\n'), "\n");
        assert_int_equal(ran.code, 3);
    }
}

// It declares what it calls, so that it needs no header of cuBLAS.
static void cublas_calls_are_checked_and_estimated(void **state) {
    (void)state;
    shell_write(
        "blas.cu",
        "#include <cstdio>\nextern \"C\" { int cublasCreate_v2(void **), cublasSgemm_v2(void *, int, int, int, int, "
        "int,"
        " float *, float *, int, float *, int, float *, float *, int), cublasSgemmBatched(void *, int, int, int, int,"
        " int, float *, float **, int, float **, int, float *, float **, int, int); }\n"
        "__global__ void use(float *c) { if (c[0] + c[15] != 0) printf(\"wrong\"); }\n"
        "int main() { void *h; float *a, *c, **list, one = 1, zero = 0, host[16]; cublasCreate_v2(&h);\n"
        "cudaMalloc(&a, 64); cudaMalloc(&c, 64); cudaMalloc(&list, 8); cudaMemset(a, 0, 64); cudaMemset(list, 0, 8);\n"
        "printf(\"%d\", cublasSgemm_v2(h, 0, 0, 4, 4, 4, &one, a, 4, a, 4, &zero, c, 4)); use<<<1, 1>>>(c);\n"
        "printf(\" %d\", cublasSgemm_v2(h, 0, 0, 4, 5, 2, &one, a, 4, a, 2, &zero, c, 4));\n"
        "printf(\" %d\", cublasSgemm_v2(h, 1, 0, 2, 2, 4, &one, a, 2, a, 4, &zero, c, 2));\n"
        "printf(\" %d\", cublasSgemm_v2(h, 0, 0, 4, 4, 4, &one, host, 4, a, 4, &zero, c, 4));\n"
        "printf(\" %d\", cublasSgemm_v2(h, 0, 0, 4, 4, 4, a, a, 4, a, 4, &zero, c, 4));\n"
        "printf(\" %d\", cublasSgemm_v2(a, 0, 0, 4, 4, 4, &one, a, 4, a, 4, &zero, c, 4));\n"
        "cublasSgemmBatched(h, 0, 0, 4, 4, 4, &one, list, 4, list, 4, &zero, list, 4, 1);\n"
        "printf(\" %d\", cudaDeviceSynchronize()); }\n");
    Ran ran = shell("cudalab exec blas.cu --backend sim");
    assert_string_equal(ran.out, "0 7 7 7 7 1 700");
    assert_has(ran.err,
               "blas.cu:7: invalid-api-call: cublasSgemm fails with CUBLAS_STATUS_INVALID_VALUE: its C spans 20 "
               "elements, but c has only 16");
    assert_has(ran.err, "its A is stored as 4 rows by 2 columns, but its leading dimension is only 2");
    assert_has(ran.err, "its A is an ordinary host address");
    assert_has(ran.err, "its alpha is a (device memory)");
    assert_has(ran.err, "CUBLAS_STATUS_NOT_INITIALIZED");
    assert_has(ran.err, "cublasSgemmBatched on line 12 of blas.cu fails when it runs: its A is a null pointer");
    assert_has(ran.err, "a library call: its time is estimated");
    assert_null(strstr(ran.err, "uninitialized"));
    assert_int_equal(ran.code, 1);
    ran = shell("mkdir empty && cc -shared -x c /dev/null -o empty/libopenblas.so.0 && "
                "LD_LIBRARY_PATH=\"$PWD/empty:$LD_LIBRARY_PATH\" cudalab exec blas.cu --backend sim");
    assert_has(ran.err, "cuBLAS needs OpenBLAS");
    assert_int_equal(ran.code, 3);
}

static void openmp_works_and_a_call_that_is_never_made_does_no_harm(void **state) {
    (void)state;
    shell_write("host.cu",
                "#include <omp.h>\nint main(int count, char **) { if (count > 1) cudaImportExternalMemory(0, 0);\n"
                "int threads = cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeFourByte);\n"
                "#pragma omp parallel num_threads(4) reduction(+ : threads)\nthreads += omp_in_parallel();\nreturn "
                "threads; }\n");
    assert_int_equal(exec("host.cu").code, 4);
    assert_has(shell("cudalab exec host.cu --backend sim -- import").err, "lacks external memory");
}

static void each_thread_can_have_a_default_stream(void **state) {
    (void)state;
    shell_write("own.cu",
                "__global__ void count(int *x) { ++*x; }\n"
                "int main() { int *d, x; cudaGraph_t g; cudaGraphExec_t e; cudaMalloc(&d, 4); cudaMemset(d, 0, 4);\n"
                "cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal); count<<<1, 1>>>(d);\n"
                "cudaStreamEndCapture(cudaStreamPerThread, &g); cudaGraphInstantiate(&e, g);\n"
                "for (int i = 0; i < 5; i++) cudaGraphLaunch(e, 0);\n"
                "cudaMemcpy(&x, d, 4, cudaMemcpyDeviceToHost); return x; }\n");
    assert_int_equal(exec("--default-stream per-thread own.cu").code, 5);
}

// A busy machine may hold the host up, so it tests that the work starts no sooner than after 20 ms.
static void simulated_work_is_asynchronous(void **state) {
    (void)state;
    shell_write("later.cu",
                "#include <chrono>\n#include <cstdio>\n__managed__ int twice = 4;\n"
                "__global__ void set(int *x) { *x = 2 * twice; }\n"
                "__global__ void spin(volatile int *x) { while (*x) {} }\n"
                "int main() { int *x; cudaMallocManaged(&x, 4); *x = 0; twice++; using namespace std::chrono;\n"
                "auto start = steady_clock::now(); set<<<1, 1>>>(x); while (!*(volatile int *)x) {}\n"
                "int value = *x, late = steady_clock::now() - start >= milliseconds(20);\n"
                "spin<<<1, 1>>>(x); printf(\"%d %d\", late, value); cudaDeviceSynchronize(); }\n");
    Ran ran = shell("cudalab exec later.cu --backend sim --timeout 2");
    assert_string_equal(ran.out, "1 10");
    assert_has(ran.err, "later.cu:5: hang");
    assert_int_equal(ran.code, 1);
}

// It has no call that could make a non-blocking stream, since that has all work followed from the start.
static void a_race_with_work_from_before_the_second_stream_is_found(void **state) {
    (void)state;
    shell_write("lone.cu", "#include <unistd.h>\n__global__ void set(int *x, int value) { *x = value; }\n"
                           "int main() { int *x; cudaMalloc(&x, 8); cudaStream_t s, t; cudaStreamCreate(&s);\n"
                           "for (int i = 0; i < 20; i++) set<<<1, 1, 0, s>>>(x + (i == 19), i);\n"
                           "usleep(200000); cudaStreamCreate(&t); set<<<1, 1, 0, t>>>(x + 1, -1);\n"
                           "cudaDeviceSynchronize(); }\n");
    Ran ran = shell("cudalab exec lone.cu --backend sim");
    assert_has(ran.err, "lone.cu:2: race");
    assert_int_equal(ran.code, 1);
}

static void bfloat16_converts_to_and_from_bytes(void **state) {
    (void)state;
    shell_write("bytes.cu",
                "#include <cstdio>\n"
                "#include <cuda_bf16.h>\n"
                "__global__ void convert(__nv_bfloat16 x, short byte) {\n"
                "    unsigned short bits;\n"
                "    asm(\"{ .reg .s8 t; cvt.s8.s16 t, %1; cvt.rn.bf16.s8 %0, t; }\" : \"=h\"(bits) : \"h\"(byte));\n"
                "    printf(\"%d %d %x,\", __bfloat162char_rz(x), __bfloat162uchar_rz(x), bits);\n"
                "}\n"
                "int main() {\n"
                "    convert<<<1, 1>>>(-3.75f, -128);\n"
                "    convert<<<1, 1>>>(200.0f, 127);\n"
                "    return cudaDeviceSynchronize();\n"
                "}\n");
    assert_string_equal(shell("cudalab exec bytes.cu --backend sim").out, "-3 0 c300,127 200 42fe,");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bfloat16_converts_to_and_from_bytes),
        cmocka_unit_test(a_race_with_work_from_before_the_second_stream_is_found),
        cmocka_unit_test(programs_print_what_a_gpu_prints),
        cmocka_unit_test(the_report_lists_launches_and_copies),
        cmocka_unit_test(files_headers_arguments_input_and_status_pass_through),
        cmocka_unit_test(a_line_from_a_makefile_builds_and_writes_nothing),
        cmocka_unit_test(own_libraries_are_linked_and_a_changed_one_is_noticed),
        cmocka_unit_test(bad_programs_end_with_a_message),
        cmocka_unit_test(the_simulator_names_what_it_lacks),
        cmocka_unit_test(cublas_calls_are_checked_and_estimated),
        cmocka_unit_test(openmp_works_and_a_call_that_is_never_made_does_no_harm),
        cmocka_unit_test(each_thread_can_have_a_default_stream),
        cmocka_unit_test(simulated_work_is_asynchronous),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
