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

static Ran run_drafted(const char *name, const char *settings, size_t rows) {
    assert_int_equal(
        shell("rm -rf mine; cudalab new mine --from \"$ROOT/tests/fixtures/bare_kernels/%s.cu\"", name).code, 0);
    Ran ran = shell_run("%s --lessons mine %s", name, settings);
    const json_t *results = json_object_get(ran.json, "results");
    assert_int_equal(json_array_size(results), rows);
    for (size_t i = 0; i < rows; i++)
        if (!text_is(json_text_at(json_array_get(results, i), "verdict"), "unchecked"))
            fail_msg("%s", json_text_at(json_array_get(results, i), "message"));
    return ran;
}

static const char *launch_of(Ran ran, const char *variant, const char *key) {
    Shape shape = {{0}};
    json_to_shape(json_object_get(json_array_get(json_object_get(result_of(ran, variant), "launches"), 0), key),
                  &shape);
    return arena_string(shell_arena(), shape_label(shape).text);
}

static void a_file_of_kernels_becomes_a_subject_that_runs(void **state) {
    (void)state;
    run_drafted("vectors", "", 5);
    Ran ran = run_drafted("vectors", "--set n=1000 --set block=64 --set TAPS=5 --set BLOCK=32 --set rows=7", 5);
    assert_string_equal(launch_of(ran, "reduce", "grid"), "16");
    assert_string_equal(launch_of(ran, "total", "block"), "32");
    const char *yaml = shell("cat mine/vectors.yaml").out;
    assert_has(yaml, "# The kernel by_value is left out: its argument 1");
    assert_has(yaml, "{copy: weights, to: weights}");
    assert_has(yaml, "out: {type: f32, count: blocks}");
    run_drafted("matrices", "", 4);
    ran = run_drafted("matrices", "--set TILE=8 --set M=20 --set N=33 --set K=50 --set width=70 --set height=9", 4);
    assert_string_equal(launch_of(ran, "transpose", "block"), "16x16");
    assert_string_equal(launch_of(ran, "matmul", "block"), "8x8");
}

// The kernel's time grows with the distance of A, B and C from 11, 4 and 13.
static void write_valley(void) {
    write_subject("format: 1\ntitle: Valley\nsource: scale.cu\nparameters:\n  A: &any {min: 0, max: 99, default: 8}\n"
                  "  B: *any\n  C: *any\n  idle: *any\ndefines: {ROWS: 2 * threads}\nblock: 32\ngrid: {cover: 64}\n"
                  "buffers: {x: {type: f32, count: 64, fill: uniform}}\n"
                  "variants: {name: plain, steps: {kernel: spin, args: [x, (A - 11)^2 + (B - 4)^2 + (C - 13)^2]}}\n",
                  "__global__ void spin(float *x, int rounds) {\n"
                  "    float *own = x + blockIdx.x * blockDim.x + threadIdx.x, value = *own;\n"
                  "    for (int i = 0; i < 64 * rounds; i++) value = value * value + 0.25f;\n"
                  "    *own = value;\n"
                  "}\n");
}

#define VALUES "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"
#define VALLEY                                                                                                         \
    "cudalab sweep scale --backend sim" PACK "--over A=" VALUES " --over B=" VALUES " --over C=" VALUES                \
    " --over idle=1,2,3 "

static void a_search_finds_the_best_within_its_budget(void **state) {
    (void)state;
    write_valley();
    assert_has(shell(VALLEY).err, "With --budget N");
    Ran ran = shell(VALLEY "--budget 90 --json");
    const json_t *results = json_object_get(ran.json, "results");
    assert_int_equal(ran.code, 0);
    assert_int_equal(json_array_size(results), 90);
    assert_int_equal(json_int_at(ran.json, "space"), 3 * 4096);
    ran = shell(VALLEY "--budget 90");
    assert_has(ran.out, "Best found for plain: A=11 B=4 C=13,");
    assert_has(ran.out, "Tried 90 of the 12,288 possible runs (0.732%).");
    assert_has(ran.out, "\n#define ROWS 64\ndim3 block(32), grid(2);\n");
}

static void a_budget_is_not_wasted(void **state) {
    (void)state;
    write_valley();
    Ran ran = shell("cudalab sweep scale" PACK
                    "--over block=32,16,2048,4096 --over idle=1,2,3 --set A=11 --budget 9 --csv | wc -l");
    assert_string_equal(ran.out, "3\n");
    assert_has(shell("cudalab sweep scale" PACK "--over A=1,2 --budget 9").out,
               "Tried 2 of the 2 possible runs (100%).\n");
    assert_has(shell("cudalab sweep scale" PACK "--over A=1,2 --budget 0").err, "from 1 to 4096");
    assert_has(shell("cudalab sweep italian/04 --over block=8x8,16x16 --budget 1").err, "less than a run for each");
}

static double best_time(Ran ran) {
    const json_t *results = json_object_get(ran.json, "results");
    for (size_t i = 0; i < json_array_size(results); i++)
        if (text_is(json_text_at(json_array_get(results, i), "rank"), "best"))
            return json_number_at(json_array_get(results, i), "time_us");
    fail_msg("no point is best in:\n%s", ran.out);
    return 0;
}

#define PRODUCT                                                                                                        \
    "cudalab sweep product --lessons \"$ROOT/tests/fixtures/sweep_lessons\" --backend sim --set n=64 --json "          \
    "--over tile=2,4,8,16,32,64 --over pad=0,1,2 "

static void half_the_runs_find_the_best_of_the_whole_sweep(void **state) {
    (void)state;
    Ran whole = shell(PRODUCT), searched = shell(PRODUCT "--budget 9");
    assert_float_equal(best_time(searched), best_time(whole), 0);
    assert_has(whole.out, "block 64x64 is refused");
    assert_null(strstr(searched.out, "is refused"));
}

static void a_subject_follows_the_users_file_and_no_other(void **state) {
    (void)state;
    shell_write("k.cu", "__global__ void hello() { if (!threadIdx.x) printf(\"one\"); }\n");
    assert_int_equal(shell("cudalab new linked --from k.cu && sed -i s/one/two/ k.cu").code, 0);
    assert_string_equal(json_text_at(result_of(shell_run("k --lessons linked"), "hello"), "output"), "two");
    assert_has(shell("cp -a linked copied; cudalab show k --lessons copied").err, "leads out of the pack");
    assert_has(shell("cp k.cu k.cu2; ln -sf ../k.cu2 linked/k.cu; cudalab show k --lessons linked").err,
               "leads out of the pack");
}

static void a_subject_takes_the_headers_of_the_users_file(void **state) {
    (void)state;
    shell("mkdir -p src/parts");
    shell_write("word.h", "#pragma once\n#include \"src/parts/say.h\"\n#define WORD \"one\"\nstruct Once {};\n");
    shell_write("src/parts/say.h", "#pragma once\n#include \"../../word.h\"\n"
                                   "__device__ void say(const char *word) { printf(\"%s %d\", word, __LINE__); }");
    shell_write("src/h.cu",
                "#if 0\n#include \"../word.h\"\n#endif\nconst int line = __LINE__;\n"
                "#include \"parts/say.h\" /* two\nlines */\n#include \"../word.h\"\n"
                "__global__ void hello() { if (!threadIdx.x) say(WORD), printf(\" %d %d\", line, __LINE__); }\n");
    assert_int_equal(shell("cudalab new headed --from src/h.cu && sed -i s/one/two/ word.h").code, 0);
    assert_string_equal(json_text_at(result_of(shell_run("h --lessons headed"), "hello"), "output"), "two 3 4 8");
    assert_has(shell("rm headed/h.cu; cp src/h.cu headed; cudalab show h --lessons headed").err, "stands alone");
}

static void assert_no_draft(const char *source, const char *reason) {
    shell_write("my file.cu", source);
    Ran ran = shell("cudalab new refused --from 'my file.cu'");
    assert_int_equal(ran.code, 2);
    assert_has(ran.err, reason);
    assert_int_not_equal(shell("test -e refused").code, 0);
}

static void a_file_that_cannot_be_a_subject_is_told_why(void **state) {
    (void)state;
    assert_no_draft("", "my file.cu: this file defines no __global__");
    assert_no_draft("__global__ void k() {}\nint main() {}", "has a main");
    assert_no_draft("__global__ void k(float **a) {}", "cannot launch k: its argument 1");
    shell_write("my file.cu", "__global__ void k(int block) {}");
    assert_has(shell("cudalab new . --from 'my file.cu'").err, "already holds");
    assert_int_equal(shell("cudalab new odd --from 'my file.cu' && cudalab run my_file --lessons odd").code, 0);
    assert_string_equal(shell("cat 'my file.cu'").out, "__global__ void k(int block) {}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_check_it_is_timed_swept_and_drawn),
        cmocka_unit_test(a_finding_still_makes_it_wrong),
        cmocka_unit_test(without_a_theory_the_source_is_shown),
        cmocka_unit_test(defines_override_the_source_and_keep_its_lines),
        cmocka_unit_test(a_step_copies_into_a_variable),
        cmocka_unit_test(a_file_of_kernels_becomes_a_subject_that_runs),
        cmocka_unit_test(a_file_that_cannot_be_a_subject_is_told_why),
        cmocka_unit_test(a_search_finds_the_best_within_its_budget),
        cmocka_unit_test(a_budget_is_not_wasted),
        cmocka_unit_test(half_the_runs_find_the_best_of_the_whole_sweep),
        cmocka_unit_test(a_subject_follows_the_users_file_and_no_other),
        cmocka_unit_test(a_subject_takes_the_headers_of_the_users_file),
        cmocka_unit_test(what_needs_a_check_is_refused),
        cmocka_unit_test(a_program_needs_no_check_and_takes_defines),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
