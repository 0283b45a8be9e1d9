// Faults in a machine's set-up, played by stand-ins: what doctor says, and what the lab does.
#include "base/json.h"
#include "compile/nvrtc_api.h"
#include "gpu/driver_api.h"
#include "tests/support/tmux.h"

#define MACHINE                                                                                                        \
    "env -u CUDA_VISIBLE_DEVICES -u WSL_DISTRO_NAME ASAN_OPTIONS=verify_asan_link_order=0 "                            \
    "LD_PRELOAD=\"$PWD/machine.so\" "
#define CARD "DRIVER=\"$PWD/machine.so\" "
#define OWN_CACHE "XDG_CACHE_HOME=\"$PWD/cache\" "

static int build_machine(void **state) {
    if (shell_open(state) != 0)
        return -1;
#define X(name, ...) "__attribute__((weak)) unsigned " #name "(void) { return 0; }\n"
    shell_write("rest.c", DRIVER_FUNCTIONS(X));
    shell_write("nvrtc.c", NVRTC_FUNCTIONS(X));
#undef X
    return shell("cc -shared -fPIC -D_GNU_SOURCE -I\"$ROOT/engine\" -o machine.so rest.c "
                 "\"$ROOT/tests/fixtures/stand_ins/machine.c\" -ldl")
        .code;
}

// The fix must be on the line after the cause.
static void assert_diagnosis(const char *report, const char *cause, const char *fix) {
    assert_has(report, cause);
    const char *next = strchr(strstr(report, cause), '\n') + 1;
    next = arena_copy(shell_arena(), next, strcspn(next, "\n"));
    assert_has(next, "fix: ");
    assert_has(next, fix);
}

static void each_fault_of_the_gpu_has_its_fix_and_leads_to_the_simulator(void **state) {
    (void)state;
    static const struct {
        const char *machine, *cause, *fix;
    } cases[] = {
        {"", "no NVIDIA driver is installed", "install its driver"},
        {"WSL_DISTRO_NAME=Debian", "no NVIDIA driver is installed", "in Windows"},
        {"WSL=1", "not on the library path", "export LD_LIBRARY_PATH=/usr/lib/wsl/lib"},
        {CARD "WSL=1 START=100", "hides WSL's own", "remove NVIDIA's driver packages"},
        {CARD "VERSION=11040", "for CUDA 11.4, older than the toolkit's", "update the driver"},
        {"DRIVER=libm.so.6", "too old: it has no cuInit", "update the NVIDIA driver"},
        {CARD "CAPABILITY=35 VERSION=11040", "(compute capability 3.5) is too old", "use the simulator"},
        {CARD "CAPABILITY=990", "(compute capability 99.0) is too new", "a newer toolkit"},
        {CARD "START=100", "sees no GPU", "nvidia-smi"},
        {CARD "START=100 CUDA_VISIBLE_DEVICES=", "CUDA_VISIBLE_DEVICES leaves", "unset it"},
        {CARD "START=34", "the toolkit's stub", "LD_LIBRARY_PATH"},
        {CARD "START=803", "differ in version", "restart"},
        {CARD "START=804", "newer than its kernel module", "cuda-compat"},
        {CARD "START=999", "out of order (error 999)", "nvidia-smi"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = shell(MACHINE "%s cudalab doctor", cases[i].machine);
        assert_diagnosis(ran.out, cases[i].cause, cases[i].fix);
        assert_has(ran.out, "back end  the simulator");
        assert_int_equal(ran.code, 0);
        ran = shell(MACHINE "%s cudalab run vector-sum --set n=9 --variant tuned --json", cases[i].machine);
        assert_has(json_text_at(ran.json, "backend_reason"), cases[i].cause);
        assert_string_equal(json_text_at(result_of(ran, "tuned"), "verdict"), "correct");
    }
}

static void a_card_that_cuda_13_dropped_is_sent_to_cuda_12(void **state) {
    (void)state;
    Ran ran = shell(MACHINE CARD "CAPABILITY=61 cudalab doctor --backend gpu");
    if (strstr(ran.out, "toolkit   CUDA 12."))
        assert_has(ran.out, "back end  the GPU");
    else
        assert_diagnosis(ran.out, "(compute capability 6.1) is too old", "CUDA 12.9");
    assert_has(shell(MACHINE CARD "cudalab doctor").out, "back end  the GPU");
}

#define KERNEL_JOB                                                                                                     \
    "{\"op\": \"run\", \"source\": {\"name\": \"k.cu\", \"compiler\": \"nvrtc\", \"text\": \"__global__ void k() "     \
    "{}\"}, "                                                                                                          \
    "\"steps\": [{\"kernel\": \"k\", \"grid\": [1, 1, 1], \"block\": [1, 1, 1], \"args\": []}], "                      \
    "\"check\": {\"unchecked\": true}}\n"
#define WORKER " cudalab worker --backend gpu"
#define RESULTS " | grep '\"event\":\"result\"'"

// The program fails if the GPU's lock is held, as its own context would.
static void an_exclusive_gpu_is_left_to_programs_and_to_other_workers(void **state) {
    (void)state;
    shell_write("kernel", KERNEL_JOB);
    shell_write("program", "{\"op\": \"exec\", \"check\": {\"unchecked\": true}, \"source\": {\"name\": \"p.cu\", "
                           "\"text\": \"#include <cstdlib>\\nint main() { return system(\\\"flock -n \\\\\\\"$EXCLUSIVE"
                           "\\\\\\\" true\\\") != 0; }\"}}\n");
    Ran ran = shell("cat kernel program kernel | " MACHINE CARD "EXCLUSIVE=\"$PWD/gpu\"" WORKER RESULTS
                    " | grep -c '\"verdict\":\"unchecked\"'; cat gpu");
    assert_string_equal(ran.out, "3\ncontext\ncontext\n");
    // Its input stays open until the lock has been taken and given up.
    ran = shell("{ cat kernel; timeout 60 sh -c 'until test -s idle; do sleep 0.1; done'; flock -w 60 idle echo free "
                ">&2; } | " MACHINE CARD "EXCLUSIVE=\"$PWD/idle\"" WORKER);
    assert_has(ran.err, "free");
    ran = shell("flock gpu " MACHINE CARD "EXCLUSIVE=\"$PWD/gpu\"" WORKER " <kernel" RESULTS);
    assert_has(json_text_at(ran.json, "message"), "takes one process at a time");
    assert_int_equal(json_number_at(ran.json, "code"), 3);
}

static void a_displays_watchdog_is_no_hang(void **state) {
    (void)state;
    shell_write("kernel", KERNEL_JOB);
    Ran ran = shell(MACHINE CARD "SYNCHRONIZE=702" WORKER " <kernel" RESULTS);
    assert_has(json_text_at(ran.json, "message"), "drives a display");
    assert_int_equal(json_array_size(json_object_get(ran.json, "findings")), 0);
    assert_int_equal(json_number_at(ran.json, "code"), 3);
    assert_true(json_is_true(json_object_get(ran.json, "restart")));
}

static void a_toolkit_before_cuda_12_is_too_old(void **state) {
    (void)state;
    shell_write("old/lib/version.c", "int nvrtcVersion(int *major, int *minor) { *major = 11, *minor = 8; return 0; }");
    Ran ran = shell("cc -shared -fPIC -o old/lib/libnvrtc.so.11 old/lib/version.c nvrtc.c && "
                    "CUDALAB_TOOLKIT=\"$PWD/old\" cudalab doctor");
    assert_diagnosis(ran.out, "is too old: the lessons need CUDA 12", "cudalab setup");
    assert_int_equal(ran.code, 3);
}

static void a_refused_compiler_is_not_blamed_on_the_program(void **state) {
    (void)state;
    shell_write("empty.cu", "int main() {}\n");
    shell_write("new/g++", "#!/bin/sh\nexec g++ -U__GNUC__ -D__GNUC__=99 \"$@\"\n");
    assert_int_equal(shell("chmod +x new/g++").code, 0);
    static const char *const cases[][3] = {{"new", "takes GCC up to version", "NVCC_PREPEND_FLAGS='-ccbin g++-"},
                                           {"absent", "no host compiler", "install g++"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *machine =
            arena_format(shell_arena(), OWN_CACHE "NVCC_APPEND_FLAGS=\"-ccbin $PWD/%s/g++\"", cases[i][0]);
        Ran ran = shell("%s cudalab doctor", machine);
        assert_diagnosis(ran.out, cases[i][1], cases[i][2]);
        assert_int_equal(ran.code, 3);
        ran = shell("%s cudalab exec empty.cu --backend sim", machine);
        assert_has(ran.err, cases[i][2]);
        assert_int_equal(ran.code, 3);
    }
    assert_diagnosis(shell("NVCC_APPEND_FLAGS=--no-such-flag cudalab doctor").out, "no-such-flag", "NVCC_APPEND_FLAGS");
}

static void the_variable_that_decides_the_locale_is_named(void **state) {
    (void)state;
    assert_diagnosis(shell("LC_ALL=C LANG=C.UTF-8 cudalab doctor").out, "no UTF-8 locale (LC_ALL=C)",
                     "export LC_ALL=C.UTF-8");
    assert_diagnosis(shell("LC_ALL= LC_CTYPE= LANG= cudalab doctor").out, "no UTF-8 locale", "export LANG=C.UTF-8");
    assert_has(shell("cudalab doctor").out, "✓ locale");
}

static Ran at_home(const char *home, const char *arguments) {
    return shell(
        "VISUAL=true HOME=\"$PWD/%s\" env -u XDG_CACHE_HOME -u XDG_STATE_HOME -u XDG_DATA_HOME "
        "CUDALAB_TOOLKIT=\"$(cudalab doctor | sed -n 's/.*toolkit  *CUDA [0-9.]* in //p')\" %scudalab --backend sim %s",
        home, shell_unprivileged(), arguments);
}

static void a_home_that_cannot_be_written_is_named_as_the_cause(void **state) {
    (void)state;
    static const char *const commands[] = {"edit vector-sum", "hint vector-sum", "exec empty.cu", "new locked/a/pack"};
    shell_write("empty.cu", "int main() {}\n");
    shell("mkdir -m 555 locked");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_has(at_home("locked", commands[i]).err, ": Permission denied");
    Ran ran = at_home("locked", "doctor");
    assert_diagnosis(ran.out, "✗ cache ", "XDG_CACHE_HOME");
    assert_diagnosis(ran.out, "✗ state ", "XDG_STATE_HOME");
    assert_diagnosis(ran.out, "✗ workspace ", "XDG_DATA_HOME");
    assert_has(ran.out, "/locked cannot be written: Permission denied");
    assert_int_equal(ran.code, 3);
}

static void doctor_tries_the_inner_folders_and_leaves_no_trace(void **state) {
    (void)state;
    shell("mkdir home");
    Ran ran = at_home("home", "doctor");
    assert_has(ran.out, "✓ workspace ");
    assert_int_equal(ran.code, 0);
    assert_string_equal(shell("find home").out, "home\n");
    shell("mkdir -p home/.cache/cudalab home/.local/state; mkdir -m 555 home/.cache/cudalab/programs; "
          "touch home/.local/state/cudalab");
    ran = at_home("home", "doctor");
    assert_has(ran.out, "/cudalab/programs cannot be written: Permission denied");
    assert_has(ran.out, "/state/cudalab cannot be written: Not a directory");
    assert_has(ran.out, "✓ workspace ");
}

static int times_in(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void without_a_toolkit_each_command_says_so_once(void **state) {
    (void)state;
    static const char *const commands[] = {"run vector-sum",   "run turkish/01", "sweep vector-sum --over n=1,2",
                                           "check vector-sum", "prepare",        "verify"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Ran ran = shell("CUDALAB_TOOLKIT=/nowhere cudalab %s 2>&1", commands[i]);
        if (times_in(ran.out, "no CUDA Toolkit") != 1 || ran.code != 3)
            fail_msg("%s: exit %d\n%s", commands[i], ran.code, ran.out);
    }
    assert_int_equal(shell("export CUDALAB_TOOLKIT=/nowhere; cudalab list && cudalab show vector-sum").code, 0);
}

static void reopen(int columns, const char *machine) {
    start(columns, 24, "vector-sum");
    quit_lab();
    command(arena_format(shell_arena(), "clear; %s cudalab vector-sum", machine));
    see("q quit");
}

static void the_lab_says_why_it_is_on_the_simulator(void **state) {
    for (int columns = 80; columns <= 140; columns += 60) {
        reopen(columns, MACHINE CARD "START=100");
        see("On the simulator, because the NVIDIA driver sees no GPU");
        see("✓ correct");
        stop(state);
    }
}

static void without_a_toolkit_the_lab_shows_the_theory(void **state) {
    for (int columns = 80; columns <= 140; columns += 60) {
        reopen(columns, "CUDALAB_TOOLKIT=/nowhere");
        const char *now = see("Nothing can run");
        assert_has(now, "One thread an element");
        assert_int_equal(times_in(now, "no CUDA Toolkit"), 1);
        press("Right v n");
        wait_until("italian/01", false);
        assert_int_equal(times_in(see("Nothing can run"), "no CUDA Toolkit"), 1);
        stop(state);
    }
}

static int end_screen(void **state) {
    stop(state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_of_the_gpu_has_its_fix_and_leads_to_the_simulator),
        cmocka_unit_test(a_card_that_cuda_13_dropped_is_sent_to_cuda_12),
        cmocka_unit_test(an_exclusive_gpu_is_left_to_programs_and_to_other_workers),
        cmocka_unit_test(a_displays_watchdog_is_no_hang),
        cmocka_unit_test(a_toolkit_before_cuda_12_is_too_old),
        cmocka_unit_test(a_refused_compiler_is_not_blamed_on_the_program),
        cmocka_unit_test(the_variable_that_decides_the_locale_is_named),
        cmocka_unit_test(a_home_that_cannot_be_written_is_named_as_the_cause),
        cmocka_unit_test(doctor_tries_the_inner_folders_and_leaves_no_trace),
        cmocka_unit_test(without_a_toolkit_each_command_says_so_once),
        cmocka_unit_test_teardown(the_lab_says_why_it_is_on_the_simulator, end_screen),
        cmocka_unit_test_teardown(without_a_toolkit_the_lab_shows_the_theory, end_screen),
    };
    return cmocka_run_group_tests(tests, build_machine, shell_close);
}
