// What is built, what is taken from the caches, and what a build leaves behind. A .c file builds many times faster than
// a .cu file, so the tests take one where they can.
#include "base/file.h"
#include "base/json.h"
#include "base/process.h"
#include "tests/support/shell.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXEC "cudalab exec --backend sim "
#define DOUBLING "doubling --backend sim --lessons \"$ROOT/tests/fixtures/exercise_lessons\""
#define LIST_CACHE "find cache -type f -printf '%%p %%i\\n' | sort"

static int open_with_own_cache(void **state) {
    return shell_open(state) ||
           setenv("XDG_CACHE_HOME", arena_format(shell_arena(), "%s/cache", getenv("XDG_STATE_HOME")), 1);
}

// The program returns its value, and a second run builds nothing.
static void assert_returns(const char *command, int value) {
    Ran ran = shell("%s", command);
    if (ran.code != value)
        fail_msg("%s: exit %d and not %d\n%s", command, ran.code, value, ran.err);
    const char *before = shell(LIST_CACHE).out;
    assert_int_equal(shell("%s", command).code, value);
    assert_string_equal(shell(LIST_CACHE).out, before);
}

static void a_header_that_shadows_another_is_noticed(void **state) {
    (void)state;
    const char *command = "CPATH=\"$PWD/early:$PWD/late\" " EXEC "source/main.c -I first -I second";
    shell("mkdir early first second");
    shell_write("source/main.c", "#include \"own/value.h\"\nint main(void) { return VALUE; }\n");
    static const char *const folders[] = {"late", "early", "second", "first", "source"};
    for (int i = 0; i < (int)COUNT_OF(folders); i++) {
        shell_write(arena_format(shell_arena(), "%s/own/value.h", folders[i]),
                    arena_format(shell_arena(), "#define VALUE %d\n", 10 + i));
        assert_returns(command, 10 + i);
    }
    shell("rm source/own/value.h");
    assert_returns(command, 13);
}

static void a_header_that_shadows_the_systems_is_noticed(void **state) {
    (void)state;
    shell("mkdir mine");
    shell_write("system.cu", "#include <sysexits.h>\nint main() { return EX_USAGE; }\n");
    assert_returns(EXEC "system.cu -I mine", 64);
    shell_write("mine/sysexits.h", "#define EX_USAGE 11\n");
    assert_returns(EXEC "system.cu -I mine", 11);
}

static void has_include_is_asked_again(void **state) {
    (void)state;
    shell_write("asks.c", "int main(void) {\n#if __has_include(\"optional.h\")\nreturn 11;\n#endif\nreturn 10; }\n");
    shell("iconv -t UTF-16 asks.c >wide.c");
    assert_returns(EXEC "asks.c", 10);
    assert_returns(EXEC "wide.c", 10);
    shell_write("optional.h", "");
    assert_returns(EXEC "asks.c", 11);
    assert_returns(EXEC "wide.c", 11);
}

static void the_environment_decides_the_build(void **state) {
    (void)state;
    shell_write("one/value.h", "#define VALUE 10\n");
    shell_write("two/value.h", "#define VALUE 20\n");
    shell_write("sum.c", "#include <value.h>\n#ifndef MORE\n#define MORE 0\n#endif\n"
                         "int main(void) { return VALUE + MORE; }\n");
    assert_returns("CPATH=one " EXEC "sum.c", 10);
    assert_returns("CPATH=two " EXEC "sum.c", 20);
    assert_returns("CPATH=two NVCC_APPEND_FLAGS=-DMORE=1 " EXEC "sum.c", 21);
    assert_returns("CPATH=two NVCC_APPEND_FLAGS=-DMORE=2 " EXEC "sum.c", 22);
}

static void damaged_entries_are_built_again(void **state) {
    (void)state;
    static const char *const damages[] = {"-size +4k -exec truncate -s 2000 {} +", "-size +4k -exec truncate -s 0 {} +",
                                          "-exec truncate -s -1 {} +", "-exec truncate -s 0 {} +"};
    const char *sizes = "find cache/cudalab/kernels -type f -printf '%p %s\\n' | sort";
    shell("rm -r cache");
    shell_write("whole.c", "int main(void) { return 10; }\n");
    assert_returns(EXEC "whole.c", 10);
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        assert_string_not_equal(shell("find cache/cudalab/programs -type f %s -print", damages[i]).out, "");
        assert_returns(EXEC "whole.c", 10);
    }
    assert_returns("cudalab run " DOUBLING, 0);
    const char *whole = shell("%s", sizes).out;
    for (int size = 0; size <= 200; size += 200) {
        assert_int_equal(shell("truncate -c -s %d cache/cudalab/kernels/*", size).code, 0);
        assert_string_not_equal(shell("%s", sizes).out, whole);
        assert_returns("cudalab run " DOUBLING, 0);
        assert_string_equal(shell("find cache/cudalab/kernels -type f -size -201c").out, "");
    }
}

static void what_the_assembler_refuses_does_not_compile(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"constant", "too much global constant data"},
                                           {"shared", "too much shared data"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = shell(EXEC "\"$ROOT/tests/fixtures/faults/too-much-%s.cu\"", cases[i][0]);
        assert_has(ran.err, cases[i][1]);
        assert_has(ran.err, "does not compile");
        assert_int_equal(ran.code, 1);
        shell("sed -e '/main\\|include/d' -e 's/void k(float *\\*p)/void twice(const float *, float *p, int)/' "
              "\"$ROOT/tests/fixtures/faults/too-much-%s.cu\" >answer.cu",
              cases[i][0]);
        ran = shell("cudalab check " DOUBLING " --file answer.cu");
        assert_has(ran.out, cases[i][1]);
        assert_has(ran.out, "does not compile");
        assert_int_equal(ran.code, 1);
    }
}

static void more_static_shared_memory_needs_the_gpus_own_target(void **state) {
    (void)state;
    shell("sed 's/k<<<1, 32>>>(0)/float *p; cudaMalloc(\\&p, 128); cudaMemset(p, 0, 128); k<<<1, 32>>>(p); return "
          "cudaDeviceSynchronize()/' \"$ROOT/tests/fixtures/faults/too-much-shared.cu\" >large.cu");
    assert_has(shell(EXEC "large.cu -arch=sm_90").err, "too much shared data");
    Ran ran = shell(EXEC "large.cu -arch=sm_90a --no-analysis");
    assert_has(ran.err, "1 launch on");
    assert_int_equal(ran.code, 0);
}

static pid_t lab;

static int end_lab(void **state) {
    (void)state;
    if (lab)
        process_end(lab);
    return 0;
}

// The compiler waits on a header that is a pipe, so the signal always finds it running.
static void interrupt(const char *command, int number) {
    const char *running = "grep -ls \"$PWD/[t]mp/\" /proc/[0-9]*/cmdline";
    shell("rm -rf cache tmp; mkdir cache tmp; mkfifo endless.h");
    const char *line = arena_format(
        shell_arena(), "TMPDIR=\"$PWD/tmp\" NVCC_APPEND_FLAGS=\"--pre-include=$PWD/endless.h\" exec %s", command);
    assert_true(process_start((const char *[]){"/bin/sh", "-c", line, NULL}, -1, -1, -1, &lab, &(Error){0}));
    shell_await(arena_format(shell_arena(), "grep -qs cc1plus /dev/null $(%s)", running));
    assert_string_not_equal(shell("ls -A tmp").out, "");
    assert_int_equal(kill(lab, number), 0);
    assert_int_equal(waitpid(lab, NULL, 0), lab);
    lab = 0;
    shell_await(arena_format(shell_arena(), "test -z \"$(%s; ls -A tmp)\"", running));
    assert_string_equal(shell("find cache -type f ! -name '*.cu' ! -name '*.c'").out, "");
}

static void an_interrupted_build_leaves_nothing(void **state) {
    (void)state;
    static const int signals[] = {SIGINT, SIGTERM, SIGKILL};
    static const char *const commands[] = {
        EXEC "plain.cu",
        "cudalab run moods --variant right --backend sim --trust --lessons \"$ROOT/tests/fixtures/program_lessons\"",
        "cudalab check sum --file plain.cu --backend sim --trust --lessons \"$ROOT/tests/fixtures/sandbox_lessons\""};
    shell_write("plain.cu", "int main() {}\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        for (size_t k = 0; k < COUNT_OF(signals); k++)
            interrupt(commands[i], signals[k]);
}

static void a_program_with_no_cu_file_says_what_it_lacks(void **state) {
    (void)state;
    Ran ran = shell(EXEC "\"$ROOT/tests/fixtures/faults/no-cu-file.cpp\"");
    assert_has(ran.err, "lacks this part of the driver API, and the program calls cuIpcCloseMemHandle");
    assert_int_equal(ran.code, 3);
}

// The program takes the memory away itself. In the last run the data fit, and the record of what is written does not.
static void a_refusal_for_want_of_host_memory_says_so(void **state) {
    (void)state;
    shell_write("greedy.cpp", "#include <cstdlib>\n#include <cuda_runtime.h>\n#include <sys/resource.h>\n"
                              "int main(int, char **words) {\n"
                              "rlimit limit = {rlim_t(atoi(words[2])) << 20, RLIM_INFINITY}; void *p;\n"
                              "setrlimit(RLIMIT_DATA, &limit);\n"
                              "if (words[1][0] == 'c') {\n"
                              "if (cudaMalloc(&p, 4ULL << 30) != cudaSuccess) return 7;\n"
                              "return 0; }\n"
                              "cudaMalloc(&p, 4ULL << 30);\n}\n");
    static const struct {
        const char *arguments;
        int code;
    } cases[] = {{"ignores 1024", 1}, {"checks 1024", 7}, {"checks 4300", 7}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = shell(EXEC "greedy.cpp -- %s", cases[i].arguments);
        assert_has(ran.err, "it asks for 4.0 GiB, and this computer cannot give the simulator that much");
        assert_int_equal(ran.code, cases[i].code);
    }
}

static void exec_reads_a_source_as_check_does(void **state) {
    (void)state;
    static const char *const savings[] = {"iconv -t UTF-16", "printf '\\357\\273\\277'; sed 's/$/\\r/'",
                                          "tr '\\n' '\\r'"};
    shell_write("typed/value.h", "#define VALUE 10\n");
    shell_write("plain.txt",
                "#include \"value.h\"\n// ödev\n#define SUM VALUE \\\n+ __LINE__\nint main() { return SUM; }\n");
    for (size_t i = 0; i < COUNT_OF(savings); i++) {
        shell("(%s) <plain.txt >typed/saved.cu", savings[i]);
        assert_returns(EXEC "typed/saved.cu", 15);
    }
    static const struct {
        const char *bytes, *words;
        int code;
    } mistakes[] = {{"\\000", "odd.cu:2: this has a zero byte", 2},
                    {"\\302\\240", "odd.cu:2: this line has a no-break space", 1}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        shell("printf '\\n__global__ void twice(const float *, float *, int) { int%si; }\\n' >odd.cu",
              mistakes[i].bytes);
        Ran ran = shell(EXEC "odd.cu");
        assert_has(ran.err, mistakes[i].words);
        assert_int_equal(ran.code, mistakes[i].code);
        assert_has(shell("cudalab check " DOUBLING " --file odd.cu 2>&1").out, mistakes[i].words);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_header_that_shadows_another_is_noticed),
        cmocka_unit_test(a_header_that_shadows_the_systems_is_noticed),
        cmocka_unit_test(has_include_is_asked_again),
        cmocka_unit_test(the_environment_decides_the_build),
        cmocka_unit_test(damaged_entries_are_built_again),
        cmocka_unit_test(what_the_assembler_refuses_does_not_compile),
        cmocka_unit_test(more_static_shared_memory_needs_the_gpus_own_target),
        cmocka_unit_test_teardown(an_interrupted_build_leaves_nothing, end_lab),
        cmocka_unit_test(a_program_with_no_cu_file_says_what_it_lacks),
        cmocka_unit_test(a_refusal_for_want_of_host_memory_says_so),
        cmocka_unit_test(exec_reads_a_source_as_check_does),
    };
    return cmocka_run_group_tests(tests, open_with_own_cache, shell_close);
}
