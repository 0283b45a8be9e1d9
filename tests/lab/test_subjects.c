// Lesson files with no theory or no check, and what they can do to a source.
#include "base/json.h"
#include "tests/support/shell.h"

#define PACK " --lessons mine --trust "
#define SCALE                                                                                                          \
    "format: 1\ntitle: Scale\nsource: scale.cu\nparameters: {n: {min: 1, max: 2^20, default: 1000}}\nblock: 64\n"      \
    "grid: {cover: n}\nbuffers:\n  x: {type: f32, count: n, fill: index}\n  y: {type: f32, count: n}\n"                \
    "bytes: 8 * n\nvariants:\n  - {name: plain, steps: {kernel: scale, args: [y, x, n]}}\n"

static void write_subject(const char *yaml, const char *source) {
    assert_int_equal(shell("rm -rf mine; mkdir mine").code, 0);
    shell_write("mine/scale.yaml", yaml);
    shell_write("mine/scale.cu", source);
}

static const char *const scale = "__global__ void scale(float *y, const float *x, int n) {\n"
                                 "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                 "    if (i < n)\n"
                                 "        y[i] = 3 * x[i];\n"
                                 "}\n"
                                 "__global__ void clash(float *y) { y[0] = threadIdx.x; }\n";

static void without_a_check_it_is_timed_swept_and_drawn(void **state) {
    (void)state;
    write_subject(SCALE, scale);
    Ran ran = shell_run("scale" PACK);
    assert_int_equal(ran.code, 0);
    assert_string_equal(json_text_at(result_of(ran, "plain"), "verdict"), "unchecked");
    assert_string_equal(json_text_at(result_of(ran, "plain"), "expected"), "unchecked");
    assert_true(json_number_at(result_of(ran, "plain"), "gb_per_s") > 0);
    assert_has(shell("cudalab run scale" PACK).out, "? unchecked ");
    assert_has(shell("cudalab run scale" PACK "--set n=8 --picture output").out, " 21");
    assert_has(shell("cudalab sweep scale" PACK "--over block=32,64").out, "unchecked");
    ran = shell("cudalab run scale" PACK "--set grid=1");
    assert_has(ran.out, "cover only 64 of the 1,000");
    assert_null(strstr(ran.out, "too small for the check"));
    assert_int_equal(shell("cudalab verify" PACK).code, 0);
}

static void a_finding_still_makes_it_wrong(void **state) {
    (void)state;
    write_subject(SCALE "  - {name: racy, steps: {kernel: clash, args: [y]}}\n", scale);
    Ran ran = shell_run("scale" PACK);
    assert_int_equal(ran.code, 1);
    assert_string_equal(json_text_at(result_of(ran, "racy"), "verdict"), "wrong");
    assert_null(strstr(json_text_at(result_of(ran, "racy"), "message"), "happens to be right"));
}

static void without_a_theory_the_source_is_shown(void **state) {
    (void)state;
    write_subject(SCALE, scale);
    assert_has(shell("cudalab show scale" PACK).out, "y[i] = 3 * x[i];");
    write_subject(SCALE "theory: Words.\n", scale);
    assert_null(strstr(shell("cudalab show scale" PACK).out, "x[i]"));
}

static void what_needs_a_check_is_refused(void **state) {
    (void)state;
    write_subject(SCALE "exercise: {task: Do, starter: scale.cu, solution: scale.cu, fails: wrong, cases: {n: 1},\n"
                        "  steps: {kernel: scale, args: [y, x, n]}}\n",
                  scale);
    assert_has(shell("cudalab show scale" PACK).err, "an exercise needs a \"check\"");
    write_subject(SCALE "expect: {verdict: correct}\n", scale);
    assert_has(shell("cudalab show scale" PACK).err, "no check never has this verdict");
    write_subject(SCALE "expect: {verdict: unchecked}\n", scale);
    assert_int_equal(shell("cudalab verify" PACK).code, 0);
}

static void a_program_needs_no_check_and_takes_defines(void **state) {
    (void)state;
    write_subject("format: 1\nkind: program\ntitle: P\nsource: scale.cu\nblock: 1\ngrid: {cover: 1}\n"
                  "defines: {A: 5, B: 6}\nvariants: {name: plain}\n",
                  "#include <stdio.h>\n#define A 1\nint main() { printf(\"%d %d %d\\n\", A, B, __LINE__); }\n");
    Ran ran = shell_run("scale" PACK);
    assert_int_equal(ran.code, 0);
    assert_string_equal(json_text_at(result_of(ran, "plain"), "verdict"), "unchecked");
    assert_string_equal(json_text_at(result_of(ran, "plain"), "output"), "5 6 3\n");
}

static void defines_override_the_source_and_keep_its_lines(void **state) {
    (void)state;
    write_subject(SCALE "  - {name: own, defines: {TILE: -2}, steps: {kernel: scale, args: [y, x, n]}}\n"
                        "defines: {TILE: n / 100, EXTRA: threads}\nflops: 2 * n\n",
                  "#define TILE 16\n"
                  "__global__ void scale(float *y, const float *x, int n) {\n"
                  "    if (blockIdx.x + threadIdx.x == 0) printf(\"%d %d %d\", -TILE, EXTRA, __LINE__);\n"
                  "}\n");
    Ran ran = shell_run("scale" PACK);
    const json_t *plain = result_of(ran, "plain");
    assert_string_equal(json_text_at(plain, "output"), "-10 64 3");
    assert_string_equal(json_text_at(result_of(ran, "own"), "output"), "2 64 3");
    assert_float_equal(json_number_at(plain, "gflop_per_s") * json_number_at(plain, "time_us"), 2, 1e-3);
    write_subject(SCALE "defines: {TILE: tile}\n", scale);
    assert_has(shell("cudalab show scale" PACK).err, "scale.yaml:13: in \"tile\": unknown name \"tile\"");
}

static void a_step_copies_into_a_variable(void **state) {
    (void)state;
    write_subject(SCALE "  - {name: first, steps: [{copy: x, to: table}, {kernel: scale, args: [y, x, n]}]}\n"
                        "  - {name: later, steps: [{kernel: scale, args: [y, x, n]}, {copy: y, to: kept},\n"
                        "                          {kernel: tell}]}\n"
                        "  - {name: typo, steps: [{copy: x, to: tabel}, {kernel: tell}]}\n",
                  "__constant__ float table[8];\n"
                  "namespace mine { __device__ float kept[8]; }\n"
                  "__global__ void scale(float *y, const float *x, int n) {\n"
                  "    if (threadIdx.x < n) y[threadIdx.x] = 3 * x[threadIdx.x];\n"
                  "    if (!threadIdx.x) printf(\"%g \", table[n - 1]);\n"
                  "}\n"
                  "__global__ void tell() { if (!threadIdx.x) printf(\"%g\", mine::kept[5]); }\n");
    Ran ran = shell_run("scale" PACK "--set n=8");
    assert_string_equal(json_text_at(result_of(ran, "plain"), "output"), "0 ");
    assert_string_equal(json_text_at(result_of(ran, "first"), "output"), "7 ");
    assert_string_equal(json_text_at(result_of(ran, "later"), "output"), "0 15");
    assert_has(json_text_at(result_of(ran, "typo"), "message"), "scale.yaml:16: scale.cu has no __constant__");
    ran = shell_run("scale" PACK "--set n=9 --variant first");
    assert_int_equal(ran.code, 2);
    assert_has(json_text_at(result_of(ran, "first"), "message"),
               "x has 36 bytes, and the variable table holds only 32");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_check_it_is_timed_swept_and_drawn),
        cmocka_unit_test(a_finding_still_makes_it_wrong),
        cmocka_unit_test(without_a_theory_the_source_is_shown),
        cmocka_unit_test(defines_override_the_source_and_keep_its_lines),
        cmocka_unit_test(a_step_copies_into_a_variable),
        cmocka_unit_test(what_needs_a_check_is_refused),
        cmocka_unit_test(a_program_needs_no_check_and_takes_defines),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
