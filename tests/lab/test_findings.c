// The analysis in lessons, on the back end under test. On a GPU its part comes from the simulator beside it.
#include "base/json.h"
#include "tests/support/shell.h"

#define LUCK "luck --lessons \"$ROOT/tests/fixtures/analysed_lessons\""

static bool on_gpu(void) {
    return text_is(shell_backend(), "gpu");
}

static const json_t *item(const json_t *result, const char *list, size_t index) {
    return json_array_get(json_object_get(result, list), index);
}

// Runs one variant, whose name is the first of the arguments.
static const json_t *judged(const char *arguments, const char *verdict, const char *finding, int code) {
    Ran ran = shell_run(LUCK " --variant %s", arguments);
    const json_t *result = item(ran.json, "results", 0);
    if (!text_is(json_text_at(result, "verdict"), verdict) || ran.code != code ||
        !text_is(json_text_at(item(result, "findings", 0), "kind"), finding))
        fail_msg("%s should be %s, find \"%s\" and exit with %d, not %d:\n%s%s", arguments, verdict, finding, code,
                 ran.code, ran.out, ran.err);
    return result;
}

static void a_race_is_wrong_though_the_output_is_right(void **state) {
    (void)state;
    const json_t *result = judged("racy", "wrong", "race", 1), *race = item(result, "findings", 0);
    assert_has(json_text_at(result, "message"), "happens to be right");
    assert_string_equal(json_text_at(race, "id"), "shared-read-write-race");
    assert_string_equal(json_text_at(race, "file"), "luck.cu");
    assert_string_equal(json_text_at(race, "other_file"), "luck.cu");
    assert_int_equal(json_number_at(race, "line"), 10);
    assert_int_equal(json_number_at(race, "other_line"), 9);
    judged("declared", "wrong", "race", 0);
    result = judged("racy --no-analysis", "correct", "", 0);
    assert_int_equal(json_is_null(json_object_get(result, "time_us")), !on_gpu());
    assert_has(shell("cudalab run " LUCK " --backend %s", shell_backend()).out,
               "racy      ✗ race: line 10 reads what line 9 writes");
}

static void poison_is_no_value_and_zero_is_one(void **state) {
    (void)state;
    judged("unwritten", "wrong", "uninitialized", 1);
    judged("zeroed", "correct", "", 0);
}

static void an_out_of_bounds_read_is_found_on_a_gpu_too(void **state) {
    (void)state;
    judged("past", on_gpu() ? "wrong" : "error", "out-of-bounds", 1);
}

static void registers_can_make_a_launch_illegal(void **state) {
    (void)state;
    assert_in_range(json_number_at(item(judged("hungry", "correct", "", 0), "launches", 1), "registers"), 65, 255);
    assert_has(json_text_at(judged("hungry --set block=1024", "error", "invalid-launch", 1), "message"), "registers");
    judged("hungry --set block=1024 --no-analysis", "error", "invalid-launch", 1);
    Ran ran = shell_run("slovak/02 --variant cub --set n=5000"); // which nvcc compiles
    assert_in_range(json_number_at(item(result_of(ran, "cub"), "launches", 0), "registers"), 8, 255);
}

static void a_variant_in_lock_step_is_simulated(void **state) {
    (void)state;
    assert_string_equal(json_text_at(judged("lock", "correct", "", 0), "backend"), shell_backend());
    assert_string_equal(json_text_at(judged("lock --set warps=in-step", "error", "hang", 0), "backend"), "sim");
    Ran ran = shell("cudalab run " LUCK " --variant lock --lock-step");
    assert_has(ran.out, "hang");
    assert_int_equal(ran.code, 1);
    assert_int_equal(shell("cudalab run " LUCK " --lock-step --backend gpu").code, 2);
}

static void counters_come_for_each_launch_and_line(void **state) {
    (void)state;
    const json_t *launch = item(judged("conflict", "correct", "", 0), "launches", 1);
    assert_int_equal(json_number_at(json_object_get(launch, "counters"), "shared_requests"), 2);
    assert_int_equal(json_number_at(json_object_get(launch, "counters"), "shared_wavefronts"), 64);
    assert_string_equal(json_text_at(item(launch, "lines", 0), "file"), "luck.cu");
    const char *text = shell("cudalab run " LUCK " --variant conflict --backend %s", shell_backend()).out;
    assert_has(text, "32 wavefronts a request");
    assert_has(text, "luck.cu:20 sh 32 wf");
}

static void an_estimate_reads_as_one(void **state) {
    (void)state;
    const json_t *result = result_of(shell("cudalab run " LUCK " --backend sim --variant zeroed --json"), "zeroed");
    assert_string_equal(json_text_at(result, "time_kind"), "estimated");
    assert_true(json_is_null(json_object_get(result, "time_spread_us")));
    assert_true(json_number_at(result, "time_us") > json_total_at(json_object_get(result, "launches"), "time_us"));
    const char *text = shell("cudalab run " LUCK " --backend sim --variant plain").out;
    assert_has(text, " ~");
    assert_has(text, "estimated for an H100, not measured");
    assert_has(shell("cudalab run " LUCK " --backend sim --variant plain --profile t4").out, "not calibrated");
    assert_has(shell("cudalab run slovak/02 --backend sim --variant cpu").out, "is for the CPU, estimated from");
}

static void a_lesson_indexes_a_tile_as_its_source_does(void **state) {
    (void)state;
    shell("cp -r \"$ROOT/bench/sampling\" tiles; sed -i '/__syncthreads/d' tiles/matmul.cu");
    assert_has(shell("cudalab run matmul --lessons tiles --variant tiled --set n=32 --backend sim").out,
               "reads right[1][0] in");
}

// The compiler makes one load of four from the three. Another thread writes the element `cell` meanwhile.
static void an_element_that_is_loaded_but_not_used_is_no_finding(void **state) {
    (void)state;
    shell_write("three.cu", "#include <cstdlib>\n"
                            "__global__ void sum(float *out, int cell) {\n"
                            "    extern __shared__ float d[];\n"
                            "    if (threadIdx.x < 3) d[threadIdx.x] = 1;\n"
                            "    __syncthreads();\n"
                            "    if (threadIdx.x == 0) *out = d[0] + d[1] + d[2];\n"
                            "    if (threadIdx.x == 35 && cell) d[cell] = 2;\n"
                            "}\n"
                            "int main(int, char **argv) {\n"
                            "    float *out;\n"
                            "    cudaMalloc(&out, 4);\n"
                            "    sum<<<1, 64, atoi(argv[1])>>>(out, atoi(argv[2]));\n"
                            "    return cudaDeviceSynchronize();\n"
                            "}\n");
    assert_int_equal(shell("cudalab exec three.cu --backend sim -- 12 0").code, 0);
    assert_int_equal(shell("cudalab exec three.cu --backend sim -- 16 3").code, 0);
    assert_has(shell("cudalab exec three.cu --backend sim -- 16 2").err, "race");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lesson_indexes_a_tile_as_its_source_does),
        cmocka_unit_test(an_element_that_is_loaded_but_not_used_is_no_finding),
        cmocka_unit_test(a_race_is_wrong_though_the_output_is_right),
        cmocka_unit_test(poison_is_no_value_and_zero_is_one),
        cmocka_unit_test(an_out_of_bounds_read_is_found_on_a_gpu_too),
        cmocka_unit_test(registers_can_make_a_launch_illegal),
        cmocka_unit_test(a_variant_in_lock_step_is_simulated),
        cmocka_unit_test(counters_come_for_each_launch_and_line),
        cmocka_unit_test(an_estimate_reads_as_one),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
