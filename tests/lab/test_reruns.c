// What a worker keeps from one job to the next never changes a verdict. The buffers are large enough to stay on a GPU.
#include "base/json.h"
#include "tests/support/shell.h"

static const char KERNELS[] =
    "__global__ void copy(unsigned char *in, unsigned char *out, int n, int wrong, int corrupted) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < n)\n"
    "        out[i] = in[i] + (i == wrong);\n"
    "    if (i == corrupted)\n"
    "        in[i] ^= 1;\n"
    "}\n";

// In the order in which they run. The size is no multiple of 4.
static const struct {
    const char *wrong, *corrupted, *verdict;
} ROWS[] = {
    {"-1", "-1", "correct"},  {"-1", "-1", "correct"}, {"12345", "-1", "wrong"},   {"n - 1", "-1", "wrong"},
    {"-1", "777", "correct"}, {"-1", "-1", "correct"}, {"-1", "n - 1", "correct"}, {"-1", "-1", "correct"},
    {"-1", "n + 1", "error"}, {"-1", "-1", "correct"},
};

static void each_row_is_judged_on_its_own(void **state) {
    (void)state;
    Text lesson = {0};
    text_add(&lesson, "format: 1\ntitle: Again\ntheory: Text.\nsource: again.cu\nblock: 256\ngrid: {cover: n}\n"
                      "parameters: {n: {about: bytes, min: 1, max: 2^21, default: 2^20 + 3}}\n"
                      "buffers:\n"
                      "  in: {type: u8, count: n, fill: {kind: uniform, low: 0, high: 100}}\n"
                      "  out: {type: u8, count: n}\n"
                      "check: {reference: copy, inputs: [in], output: out}\n"
                      "variants:\n");
    for (size_t i = 0; i < COUNT_OF(ROWS); i++)
        text_format(&lesson, "  - {name: row%zu, steps: [{kernel: copy, args: [in, out, n, %s, %s]}]}\n", i,
                    ROWS[i].wrong, ROWS[i].corrupted);
    shell("mkdir -p mine");
    shell_write("mine/again.cu", KERNELS);
    shell_write("mine/again.yaml", lesson.data);
    text_free(&lesson);
    Ran ran = shell_run("again --lessons mine --no-analysis");
    for (size_t i = 0; i < COUNT_OF(ROWS); i++)
        assert_string_equal(json_text_at(result_of(ran, arena_format(shell_arena(), "row%zu", i)), "verdict"),
                            ROWS[i].verdict);
    assert_has(json_text_at(result_of(ran, "row1"), "message"), "All 1,048,579 elements match");
    assert_has(json_text_at(result_of(ran, "row2"), "message"), "out[12345]");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_row_is_judged_on_its_own)};
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
