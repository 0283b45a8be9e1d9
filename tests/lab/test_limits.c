// What docs/reference/limits.md says of output, and kernel files as people save them. test_lesson_files.c has the
// lesson's limits.
#include "base/json.h"
#include "exec/report.h"
#include "tests/support/shell.h"

#define COPY "out[threadIdx.x] = in[threadIdx.x];"

static const json_t *result_of_body(const char *body, const char *resave) {
    shell_write("ders/çalışma.yml",
                "format: 1\ntitle: Copy\ntheory: Text.\nsource: çekirdek ядро.cu\nblock: 64\n"
                "grid: {auto: 1}\n"
                "buffers: {in: {type: f32, count: 64, fill: uniform}, out: {type: f32, count: 64}}\n"
                "variants: {name: düz, steps: {kernel: copy, args: [in, out]}}\n"
                "check: {reference: copy, inputs: in, output: out}\n");
    shell_write("clean.cu",
                arena_format(shell_arena(),
                             "#include <stdio.h>\n__global__ void copy(float *in, float *out) {\n%s\n}\n", body));
    return result_of(shell("(%s) <clean.cu >'ders/çekirdek ядро.cu' && cudalab run çalışma --lessons ders --json "
                           "--backend sim",
                           resave),
                     "düz");
}

static void a_kernel_saved_otherwise_runs_the_same(void **state) {
    (void)state;
    static const char *const ways[] = {"cat", "sed 's/$/ \\r/' | iconv -t UTF-16", "tr '\\n' '\\r'", "iconv -t CP1254",
                                       "printf '\\357\\273\\277'; head -c -1"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const json_t *result = result_of_body("// Kopyalanır.\n" COPY " \\\nout[64] = 0;", ways[i]),
                     *finding = json_array_get(json_object_get(result, "findings"), 0);
        assert_string_equal(json_text_at(finding, "kind"), "out-of-bounds");
        assert_string_equal(json_text_at(finding, "file"), "çekirdek ядро.cu");
        assert_int_equal(json_number_at(finding, "line"), 5);
    }
}

static void a_character_that_only_looks_right_is_named(void **state) {
    (void)state;
    assert_has(json_text_at(result_of_body("\u00a0\u00a0" COPY, "cat"), "message"),
               "ядро.cu:3: this line has a no-break space");
    assert_has(json_text_at(result_of_body("printf(“hi”);", "cat"), "message"),
               ":3: this line has a typographic quote");
    assert_null(strstr(json_text_at(result_of_body("printf(\"“hi”\", x); // it’s", "cat"), "message"), "typographic"));
}

static void a_kernels_printing_is_cut(void **state) {
    (void)state;
    const json_t *result = result_of_body(COPY "for (int i = 0; i < 500; i++) printf(\"%0100d\\n\", i);", "cat");
    assert_string_equal(json_text_at(result, "verdict"), "correct");
    assert_has(json_text_at(result, "output"), "cut here");
    assert_in_range(strlen(json_text_at(result, "output")), 64 << 10, 65 << 10);
    result = result_of_body(COPY "printf(\"%2000000000d %.2000000000f\\n\", 1, 1.0);", "cat");
    assert_in_range(strlen(json_text_at(result, "output")), 1, 65 << 10);
}

static void findings_end_at_a_hundred(void **state) {
    (void)state;
    Text body = {0};
    for (int i = 0; i < 120; i++)
        text_format(&body, "out[%d] = threadIdx.x; __syncthreads();\n", i % 64);
    assert_int_equal(json_array_size(json_object_get(result_of_body(body.data, "cat"), "findings")), 100);
    text_free(&body);
}

static void a_report_counts_what_it_cannot_hold(void **state) {
    (void)state;
    Reporter reporter;
    ProgramReport report;
    const ProgramRun run = {.executable = "none"};
    json_t *record = json_pack("{s{ss si}}", "copy", "kind", "host-to-device", "bytes", 4);
    report_start(&reporter, &run, &report);
    for (int i = 0; i < 100003; i++)
        report_take(&reporter, record);
    report_finish(&reporter, false);
    assert_int_equal(report.copies.count, 100000);
    assert_int_equal(report.left_out, 3);
    program_report_free(&report);
    json_decref(record);
}

static void a_worker_leaves_at_an_endless_line(void **state) {
    (void)state;
    Ran ran = shell("tr '\\0' ' ' </dev/zero | cudalab worker --backend sim");
    assert_has(ran.out, "\"event\":\"error\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_saved_otherwise_runs_the_same),
        cmocka_unit_test(a_character_that_only_looks_right_is_named),
        cmocka_unit_test(a_kernels_printing_is_cut),
        cmocka_unit_test(findings_end_at_a_hundred),
        cmocka_unit_test(a_report_counts_what_it_cannot_hold),
        cmocka_unit_test(a_worker_leaves_at_an_endless_line),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
