// Program lessons on the back end under test: those of the course, and programs that end in every way.
#include "base/json.h"
#include "tests/support/shell.h"

#define MOODS "moods --lessons \"$ROOT/tests/fixtures/program_lessons\" --trust"

static bool on_gpu(void) {
    return text_is(shell_backend(), "gpu");
}

static size_t count_of(const json_t *result, const char *key) {
    return json_array_size(json_object_get(result, key));
}

static const json_t *with_verdict(Ran ran, const char *variant, const char *verdict) {
    const json_t *result = result_of(ran, variant);
    if (!text_is(json_text_at(result, "verdict"), verdict))
        fail_msg("%s should be %s:\n%s", variant, verdict, ran.out);
    return result;
}

static void the_list_tells_the_kinds_apart(void **state) {
    (void)state;
    const json_t *lessons = shell("cudalab list --json").json;
    assert_string_equal(json_text_at(json_array_get(lessons, 0), "kind"), "program");
    assert_string_equal(json_text_at(json_array_get(lessons, 3), "kind"), "kernel");
}

static void copies_are_set_against_the_kernel(void **state) {
    (void)state;
    Ran ran = shell_run("device-memory --set steps=32 --set block=100");
    const json_t *often = with_verdict(ran, "every-step", "correct"), *once = with_verdict(ran, "once", "correct");
    const json_t *launches = json_object_get(once, "launches"), *copies = json_object_get(once, "copies");
    assert_int_equal(count_of(often, "copies"), 66);
    assert_int_equal(json_array_size(copies), 4);
    assert_int_equal(json_array_size(launches), 32);
    assert_int_equal(json_integer_value(json_array_get(json_object_get(json_array_get(launches, 0), "block"), 0)), 100);
    assert_string_equal(json_text_at(once, "time_kind"), on_gpu() ? "measured" : "estimated");
    assert_float_equal(json_number_at(once, "time_us"),
                       json_total_at(launches, "time_us") + json_total_at(copies, "time_us"), 1);
    assert_true(json_total_at(json_object_get(often, "copies"), "time_us") >
                10 * json_total_at(json_object_get(often, "launches"), "time_us"));
    ran = shell("cudalab run device-memory --backend %s --variant once --set n=1024", shell_backend());
    assert_has(ran.out, "sectors a request");
    assert_has(ran.out, "$ ./06-device-memory 4 256 1024 1000 1 8");
    assert_has(ran.out, "count_up: grid 4, block 256, 8 times");
    assert_has(ran.out, "host-to-device: 4");
    assert_has(ran.out, "of a single run");
}

static void the_flag_comes_back_either_way(void **state) {
    (void)state;
    assert_has(json_text_at(with_verdict(shell_run("device-memory --set n=993"), "once", "correct"), "output"),
               "found: 1");
    assert_has(json_text_at(with_verdict(shell_run("device-memory --set n=992"), "once", "correct"), "output"),
               "found: 0");
    Ran ran = shell_run("device-memory --set n=4096 --set grid=1 --variant once");
    const char *message = json_text_at(with_verdict(ran, "once", "wrong"), "message");
    assert_has(message, "\"found:\" is wrong: got 0, expected 1");
    assert_has(message, "cover only 256 of the 4,096");
    assert_int_equal(ran.code, 1);
}

static void thrust_shows_the_kernels_that_it_launched(void **state) {
    (void)state;
    Ran ran = shell_run("thrust");
    size_t launches = count_of(with_verdict(ran, "library", "correct"), "launches");
    assert_true(launches > 6);
    assert_int_equal(ran.code, 0);
    ran = shell_run("thrust --set n=100 --set block=7");
    assert_int_equal(count_of(with_verdict(ran, "library", "correct"), "launches"), 5);
    assert_int_equal(ran.code, 0);
    ran = shell_run("thrust --set n=1001 --set grid=1");
    with_verdict(ran, "library", "correct");
    with_verdict(ran, "own-kernel", "wrong");
}

static void every_ending_gets_its_verdict(void **state) {
    (void)state;
    static const struct {
        const char *variant, *verdict, *message;
        int code;
    } cases[] = {
        {"right", "correct", "sum and found", 0},
        {"wrong", "wrong", "\"sum:\" is wrong: got 11, expected 10.\nThe line \"found:\" is missing: expected 1.", 1},
        {"declared", "wrong", "As expected: it cannot add", 0},
        {"racy", "wrong", "happens to be right", 1},
        {"status", "error", "exited with status 3", 1},
        {"crash", "error", "egmentation fault", 1},
        {"fault", "error", "", 1},
        {"endless --timeout 1", "error", "1 s", 1},
        {"uncompilable", "error", "\nuncompilable.cu(2)", 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = shell_run(MOODS " --variant %s", cases[i].variant);
        const json_t *result = json_array_get(json_object_get(ran.json, "results"), 0);
        assert_has(json_text_at(result, "message"), cases[i].message);
        assert_string_equal(json_text_at(result, "verdict"), cases[i].verdict);
        assert_int_equal(ran.code, cases[i].code);
        if (text_is(cases[i].variant, "racy"))
            assert_null(strstr(json_text_at(result, "message"), "As computed"));
        if (!text_is(cases[i].variant, "uncompilable"))
            assert_has(json_text_at(result, "output"), "started with");
    }
    if (!on_gpu()) {
        const json_t *fault = result_of(shell_run(MOODS " --variant fault"), "fault");
        assert_string_equal(json_text_at(json_array_get(json_object_get(fault, "findings"), 0), "file"), "moods.cu");
        assert_has(json_text_at(fault, "message"), "moods.cu:8: ");
    }
}

static void output_is_cleaned_and_cut_but_all_checked(void **state) {
    (void)state;
    const char *output =
        json_text_at(with_verdict(shell_run(MOODS " --variant chatter"), "chatter", "correct"), "output");
    assert_has(output, "␛[2J Türkçe");
    assert_has(output, "cut here");
    assert_in_range(strlen(output), 64 << 10, 65 << 10);
}

static void thousands_of_launches_fit_in_a_result(void **state) {
    (void)state;
    Ran ran = shell("cudalab run " MOODS " --variant busy --backend %s", shell_backend());
    assert_has(ran.out, "15,000 times");
    assert_int_equal(ran.code, 0);
}

static const json_t *clocks_with(const char *edit) {
    return with_verdict(
        shell("rm -rf own; cp -r \"$ROOT/tests/fixtures/program_lessons\" own; sed -i '%s' own/clocks.yaml; "
              "cudalab run clocks --lessons own --trust --backend sim --json",
              edit),
        "plain", "correct");
}

static void a_lesson_chooses_its_time(void **state) {
    (void)state;
    const json_t *result = clocks_with("s/printed/kernels/"), *copies = json_object_get(result, "copies");
    double kernels = json_total_at(json_object_get(result, "launches"), "time_us");
    assert_float_equal(json_number_at(result, "time_us"), kernels, 0.01);
    assert_true(json_is_true(json_object_get(json_array_get(copies, 0), "pageable")));
    assert_float_equal(json_number_at(clocks_with("/^time/d"), "time_us"), kernels + json_total_at(copies, "time_us"),
                       0.01);
    assert_float_equal(json_number_at(clocks_with("s/printed/busy/"), "time_us"), kernels / 2, 10);
}

static void the_hosts_clock_is_modelled_only_on_request(void **state) {
    (void)state;
    const json_t *result = clocks_with("");
    assert_has(json_text_at(result, "output"), "slept: 0 0");
    assert_float_equal(json_number_at(result, "time_us"),
                       json_total_at(json_object_get(result, "launches"), "time_us") / 2, 20);
    assert_has(json_text_at(clocks_with("/^time/d; /^host_clock/d"), "output"), "slept: 1 1");
}

// The compiler is cancelled more often than it could finish, so a verdict comes only if the build is kept.
static void a_build_outlives_a_cancelled_job(void **state) {
    (void)state;
    shell_write("request", "{\"op\": \"exec\", \"source\": {\"name\": \"a b.cu\", \"text\": \"int main() {}\"},"
                           " \"check\": {\"reference\": \"sorted-squares\", \"inputs\": [1]}}\n");
    shell_write("cancel", "{\"op\": \"cancel\"}\n");
    Ran ran = shell(": >events; for i in $(seq 400); do grep -q '\"wrong\"' events && break; cat request; sleep 0.3; "
                    "cat cancel; sleep 0.02; done | XDG_CACHE_HOME=\"$PWD/fresh\" cudalab worker --backend %s >events; "
                    "cat events; [ $(find fresh -name 'a b.cu' | wc -l) -ge 1 ]",
                    shell_backend());
    assert_has(ran.out, "\"building\"");
    assert_has(ran.out, "\"stopped\"");
    assert_null(strstr(ran.out, "\"restart\":true"));
    assert_int_equal(ran.code, 0);
    assert_has(ran.out, "is missing");
}

static void a_broken_program_lesson_gets_its_line_and_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"s/^block: 256/buffers: {}/", "moods.yaml:6: unknown key \"buffers\""},
        {"$ a time: printed", "a printed time needs"},
        {"$ a time: span", "unknown time"},
        {"s/args: 2/steps: []/", "moods.yaml:13: unknown key \"steps\""},
        {"s/args: 2/args: m/", "moods.yaml:13: "},
        {"s/count-up/copy/", "moods.yaml:20: unknown reference"},
        {"s/4, 1, 2/4/", "moods.yaml:20: the reference \"count-up\" takes 3 inputs"},
        {"s/4, 1, 2/0, 1, 2/", "moods.yaml:20: input 1 of the reference \"count-up\" is 0"},
        {"s/moods.cu/moods.yaml/", "must be a .cu file"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = shell("rm -rf own; cp -r \"$ROOT/tests/fixtures/program_lessons\" own; sed -i '%s' own/moods.yaml; "
                        "cudalab run moods --variant right --lessons own --trust --backend sim",
                        cases[i][0]);
        assert_has(ran.err, cases[i][1]);
        assert_int_equal(ran.code, 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_list_tells_the_kinds_apart),
        cmocka_unit_test(copies_are_set_against_the_kernel),
        cmocka_unit_test(the_flag_comes_back_either_way),
        cmocka_unit_test(thrust_shows_the_kernels_that_it_launched),
        cmocka_unit_test(every_ending_gets_its_verdict),
        cmocka_unit_test(output_is_cleaned_and_cut_but_all_checked),
        cmocka_unit_test(thousands_of_launches_fit_in_a_result),
        cmocka_unit_test(a_lesson_chooses_its_time),
        cmocka_unit_test(the_hosts_clock_is_modelled_only_on_request),
        cmocka_unit_test(a_build_outlives_a_cancelled_job),
        cmocka_unit_test(a_broken_program_lesson_gets_its_line_and_cause),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
