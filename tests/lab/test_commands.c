// The commands, their JSON and their exit codes, which scripts rely on.
#include "base/json.h"
#include "tests/support/shell.h"

static void assert_keys(const json_t *object, const char *keys) {
    for (char *rest = arena_string(shell_arena(), keys); rest;) {
        const char *key = strsep(&rest, " ");
        if (!json_object_get(object, key))
            fail_msg("the JSON has no \"%s\"", key);
    }
}

static void exit_codes_and_messages(void **state) {
    (void)state;
    static const struct {
        const char *command;
        int code;
        const char *words;
    } cases[] = {
        {"cudalab --version", 0, "cudalab 0."},
        {"cudalab run --help", 0, "cudalab doctor"},
        {"cudalab --help", 0, "h200 rtx4060-laptop t4"},
        {"cudalab list", 0, "italian/04-shared-transpose"},
        {"cudalab show shared-tr", 0, "__syncthreads"},
        {"cudalab doctor --backend sim", 0, "the simulator"},
        {"cudalab --backend=sim --profile h200 run vector-sum --set n=9", 0, "simulated H200"},
        {"cudalab run vector-sum --backend sim --set grid=1", 1, "cover only 256"},
        {"cudalab run italian/05 --backend sim --set block=4x4 --set n=99", 1, "uses only x, so"},
        {"cudalab run struct-copy --backend sim", 0, " 1/1"},
        {"cudalab run memcheck --backend sim --variant tested --picture sanitizer", 0, "checks found nothing"},
        {"cudalab check turkish/08 --file \"$ROOT/tests/fixtures/answers/turkish/08-errors/last-error-left.cu\"", 1,
         "cudaGetLastError(): out of memory"},
        {"cudalab run dim3 --backend sim --variant your-shape --picture output", 0, " 20305 "},
        {"cudalab run vector-distance --backend sim --variant tree --set grid=1 --set block=32 --set n=2^17 "
         "--picture warp",
         0, " 34082 "},
        {"cudalab", 2, "needs a terminal"},
        {"cudalab run", 2, "which lesson?"},
        {"cudalab rnu italian/01", 2, "did you mean \"run\""},
        {"cudalab run reduction", 2, "lessons: italian/05-reduction, "},
        {"cudalab show nothing", 2, "no lesson is called"},
        {"cudalab run vector-sum --variant best", 2, "the choices are block-1"},
        {"cudalab run vector-sum --set m=1", 2, "unknown setting"},
        {"cudalab run vector-sum --set", 2, "needs a value"},
        {"cudalab list --jsno", 2, "did you mean \"--json\""},
        {"cudalab list --js", 2, "unknown option \"--js\""},
        {"cudalab list --json=1", 2, "--json takes no value"},
        {"cudalab list -help", 2, "unknown option \"-help\""},
        {"cudalab list -", 2, "unknown option"},
        {"cudalab list -- x", 2, "-- does not go with"},
        {"cudalab run vector-sum -DN=1", 2, "-D goes with a program"},
        {"cudalab run vector-sum -- 1", 2, "-- goes with a program"},
        {"cudalab run a.cu --launch 0", 2, "number, from 1"},
        {"cudalab run a.cu --tolerance -1", 2, "0 or more"},
        {"cudalab list --variant x", 2, "does not go with"},
        {"cudalab list --backend cpu", 2, "unknown back end"},
        {"cudalab list --profile h1000", 2, "unknown profile"},
        {"cudalab list --timeout 0", 2, "seconds above 0"},
        {"cudalab list --lessons nowhere", 2, "nowhere: there is no such folder"},
        {"CUDA_VISIBLE_DEVICES= cudalab run vector-sum --backend gpu", 3, "no GPU can be used"},
        {"CUDA_VISIBLE_DEVICES= cudalab doctor --backend gpu", 3, "✗ GPU"},
        {"CUDA_VISIBLE_DEVICES= cudalab run vector-sum --set n=9", 0, "simulated H100, because"},
        {"CUDALAB_TOOLKIT=/nowhere cudalab run vector-sum", 3, "no CUDA Toolkit"},
        {"CUDALAB_TOOLKIT=/nowhere cudalab doctor", 3, "or unset it"},
        {"CUDALAB_TOOLKIT=/nowhere cudalab show vector-sum", 0, "blockIdx"},
        {"cudalab list >/dev/full", 3, "cannot write"},
        {"{ cudalab run vector-sum --json; echo status $? >&2; } | true", 0, "status 0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = shell("%s", cases[i].command);
        if (ran.code != cases[i].code)
            fail_msg("%s: exit %d\n%s", cases[i].command, ran.code, ran.err);
        assert_has(arena_format(shell_arena(), "%s%s", ran.out, ran.err), cases[i].words);
    }
}

static void the_json_has_its_fields_and_null_for_the_unknown(void **state) {
    (void)state;
    assert_keys(json_array_get(shell("cudalab list --json").json, 0), "id title track kind has_exercise done");
    Ran ran = shell("cudalab run italian/04 --backend sim --json --variant tile --set n=40 --set block=8x4");
    assert_keys(ran.json, "lesson backend device params results");
    assert_int_equal(json_array_size(json_object_get(ran.json, "results")), 1);
    assert_int_equal(json_number_at(json_object_get(ran.json, "params"), "n"), 40);
    const json_t *result = result_of(ran, "tile"), *launch = json_array_get(json_object_get(result, "launches"), 0);
    assert_keys(result, "variant verdict expected message time_us time_kind launches findings");
    assert_keys(launch, "kernel grid block time_us registers occupancy_percent counters");
    Shape grid;
    assert_true(json_to_shape(json_object_get(launch, "grid"), &grid));
    assert_string_equal(shape_label(grid).text, "5x10");
    assert_true(json_number_at(launch, "time_us") > 0);
    ran = shell("cudalab run italian/04 --backend sim --json --variant tile --set n=40 --no-analysis");
    launch = json_array_get(json_object_get(result_of(ran, "tile"), "launches"), 0);
    assert_true(json_is_null(json_object_get(launch, "time_us")));
    assert_true(json_is_null(json_object_get(json_object_get(launch, "counters"), "shared_wavefronts")));
}

static void a_broken_lesson_hinders_no_other(void **state) {
    (void)state;
    shell("cp -r \"$ROOT/lessons\" 'my course' && echo 'colour: red' >>'my course/italian/03-transpose.yaml'");
    Ran ran = shell("cudalab list --json --lessons 'my course'");
    assert_int_equal(json_array_size(ran.json), json_array_size(shell("cudalab list --json").json) - 1);
    assert_has(ran.err, "my course/italian/03-transpose.yaml:");
    assert_has(ran.err, "unknown key \"colour\"");
    assert_int_equal(ran.code, 2);
    assert_int_equal(shell("cudalab run italian/03 --lessons 'my course'").code, 2);
    assert_int_equal(shell("cudalab run italian/04 --lessons 'my course' --backend sim --set n=8").code, 0);
}

static void no_command_passes_an_escape_on(void **state) {
    (void)state;
    static const char *const commands[] = {"list", "list --json", "show trouble", "run trouble --variant chatter",
                                           "show \"$(printf '\\033[2J')\""};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Ran ran = shell("cudalab --backend sim --lessons \"$ROOT/tests/fixtures/lessons\" %s 2>&1", commands[i]);
        assert_true(strstr(ran.out, "␛") || strstr(ran.out, "\\u241B"));
        assert_null(strpbrk(ran.out, "\033\a"));
        assert_null(strstr(ran.out, "\xc2\x9b"));
    }
}

// The first fenced block of the language in the page.
#define BLOCK(language, page)                                                                                          \
    "awk '/^```" language "/ && !n++ { on = 1; next } /^```/ { on = 0 } on' \"$ROOT/docs/" page "\""

static void the_examples_in_the_docs_run(void **state) {
    (void)state;
    shell("mkdir mine; %s >mine/copy.yaml; %s >mine/copy.cu", BLOCK("yaml", "reference/lesson-format.md"),
          BLOCK("cuda", "reference/lesson-format.md"));
    assert_has(shell("cudalab run copy --lessons mine --backend sim").out, "plain ✓ correct");
    Ran ran = shell("(echo nonsense; echo '{\"op\": \"run\"}'; %s | tr -d '\\n') | cudalab worker --backend sim",
                    BLOCK("json", "internals/worker.md"));
    assert_has(ran.out, "\"event\":\"hello\"");
    assert_has(ran.out, "expected a line of JSON");
    assert_has(ran.out, "cannot use this request");
    assert_has(ran.out, "\"id\":1,\"verdict\":\"correct\"");
    assert_int_equal(ran.code, 0);
}

static void a_lesson_that_does_not_fit_its_kernel_gets_its_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"s/in, out, n/in, out/", "copy.yaml:16: copy takes 3 arguments"},
        {"s/in, out, n/in, n, out/", "copy.yaml:16: argument 3 of copy"},
        {"s/kernel: copy/kernel: cpy/", "copy.yaml:16: copy.cu has no such __global__ function"},
        {"s/count: n}/count: n + 1}/", "copy.yaml:17: the reference \"copy\" needs"},
        {"s/fill: uniform/fill: {kind: uniform, low: 5}/", "copy.yaml:11: the fill's \"high\" is 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell("mkdir -p odd; %s | sed '%s' >odd/copy.yaml; %s >odd/copy.cu",
              BLOCK("yaml", "reference/lesson-format.md"), cases[i][0], BLOCK("cuda", "reference/lesson-format.md"));
        Ran ran = shell("cudalab run copy --lessons odd --backend sim");
        assert_has(ran.err, cases[i][1]);
        assert_int_equal(ran.code, 2);
    }
}

#define WITH_ENDLESS_RUN                                                                                               \
    "cudalab run trouble --lessons \"$ROOT/tests/fixtures/lessons\" --backend sim --json --timeout 100 %s & lab=$!; "  \
    "until worker=$(grep -ls \"^PPid:.$lab$\" /proc/[0-9]*/status | cut -d/ -f3) && [ -n \"$worker\" ] && [ $(cut "    \
    "-d' ' -f14 /proc/$worker/stat) -gt 150 ]; do sleep 0.1; done; "

static void a_killed_worker_is_replaced(void **state) {
    (void)state;
    Ran ran = shell(WITH_ENDLESS_RUN "kill -9 $worker; wait $lab", "");
    assert_has(json_text_at(result_of(ran, "endless"), "message"), "the worker process ended (Killed)");
    assert_string_equal(json_text_at(result_of(ran, "after"), "verdict"), "correct");
}

static void a_killed_lab_leaves_no_worker(void **state) {
    (void)state;
    Ran ran = shell(WITH_ENDLESS_RUN "kill -9 $lab; for i in $(seq 200); do grep -qs '^State:.[RS]' "
                                     "/proc/$worker/status || exit 0; sleep 0.1; done; exit 1",
                    "--variant endless");
    assert_int_equal(ran.code, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exit_codes_and_messages),
        cmocka_unit_test(the_json_has_its_fields_and_null_for_the_unknown),
        cmocka_unit_test(a_broken_lesson_hinders_no_other),
        cmocka_unit_test(no_command_passes_an_escape_on),
        cmocka_unit_test(the_examples_in_the_docs_run),
        cmocka_unit_test(a_lesson_that_does_not_fit_its_kernel_gets_its_line),
        cmocka_unit_test(a_killed_worker_is_replaced),
        cmocka_unit_test(a_killed_lab_leaves_no_worker),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
