// The values that the Warp picture is given for the kernels of tests/fixtures/kernels/shuffled.cu.
#include "base/json.h"
#include "tests/support/rig.h"
#include "tests/support/shell.h"

enum { LANE = 2, NO_RESULT = -1 };

// What lane 2 has at the step `number` of `count` of its kind, and what it computes next.
typedef struct {
    const char *kernel, *type, *kind;
    int number, count;
    json_type shown_as;
    double has, then;
} Case;

static const Case cases[] = {
    {"two_in_a_row", "f32", "shuffle", 0, 10, JSON_REAL, 2, 18},
    {"two_in_a_row", "f32", "shuffle", 1, 10, JSON_REAL, 0.25, 0.5},
    {"two_in_a_row", "f32", "shuffle", 8, 10, JSON_REAL, 30, 31},
    {"with_index", "f32", "shuffle", 2, 10, JSON_REAL, 18, 26},
    {"with_index", "f32", "shuffle", 3, 10, JSON_INTEGER, 18, 26},
    {"scan", "f32", "shuffle", 0, 5, JSON_REAL, 2, 3},
    {"scan", "f32", "shuffle", 2, 5, JSON_REAL, 3, 3},
    {"only_copied", "f32", "load", 0, 1, JSON_REAL, 2, NO_RESULT},
    {"only_copied", "f32", "shuffle", 0, 2, JSON_REAL, 2, NO_RESULT},
    {"only_copied", "f32", "shuffle", 1, 2, JSON_REAL, 3, NO_RESULT},
    {"only_copied", "f32", "store", 0, 1, JSON_REAL, 1, NO_RESULT},
    {"only_stored", "f32", "shuffle", 0, 1, JSON_REAL, 6, NO_RESULT},
    {"through_shared_memory", "f32", "store", 0, 2, JSON_REAL, 2, NO_RESULT},
    {"through_shared_memory", "f32", "load", 1, 2, JSON_REAL, 29, NO_RESULT},
    {"through_shared_memory", "f32", "shuffle", 0, 1, JSON_REAL, 29, NO_RESULT},
    {"bits_of_a_float", "f32", "shuffle", 0, 1, JSON_INTEGER, 0x40000000, 128},
    {"doubles", "f64", "shuffle", 1, 5, JSON_REAL, 20, 56},
    {"copied_doubles", "f64", "shuffle", 0, 1, JSON_REAL, 2, NO_RESULT},
    {"halves", "f32", "shuffle", 0, 1, JSON_REAL, 0.5, 1.25},
    {"bfloats", "f32", "shuffle", 0, 1, JSON_REAL, 0.5, 1.25},
    {"long_integers", "i64", "shuffle", 0, 1, JSON_INTEGER, 2LL << 33, 5LL << 33},
    {"copied_integers", "i32", "shuffle", 0, 1, JSON_INTEGER, 2, NO_RESULT},
};

static const json_t *steps_of(const Case *test) {
    json_t *request = json_pack(
        "{ss s{ss ss ss} s[{ss ss si s{ss si si}} {ss ss si}] s[{ss s[iii] s[iii] si s[ss]}] s{ss s[s] ss} s{ss}}",
        "op", "run", "source", "name", "shuffled.cu", "compiler", "nvrtc", "text",
        rig_source(shell_arena(), "shuffled.cu"), "buffers", "name", "x", "type", test->type, "columns", 32, "fill",
        "distribution", "index", "low", 0, "high", 32, "name", "y", "type", test->type, "columns", 32, "steps",
        "kernel", test->kernel, "grid", 1, 1, 1, "block", 32, 1, 1, "shared", 0, "args", "x", "y", "check", "reference",
        "copy", "inputs", "x", "output", "y", "picture", "name", "warp");
    assert_int_equal(json_dump_file(request, "request.json", JSON_COMPACT), 0);
    json_decref(request);
    Ran ran = shell("(cat request.json; echo) | cudalab worker --backend sim | tail -1");
    assert_has(ran.out, "\"steps\"");
    return json_object_get(json_object_get(ran.json, "picture"), "steps");
}

static void test_case(void **state) {
    const Case *test = *state;
    const json_t *steps = steps_of(test), *step = NULL;
    int count = 0;
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (text_is(json_text_at(json_array_get(steps, i), "kind"), test->kind) && count++ == test->number)
            step = json_array_get(steps, i);
    assert_int_equal(count, test->count);
    const json_t *has = json_array_get(json_object_get(step, "values"), LANE),
                 *then = json_array_get(json_object_get(step, "results"), LANE);
    assert_int_equal(json_typeof(has), test->shown_as);
    assert_true(json_number_value(has) == test->has);
    assert_true((then ? json_number_value(then) : NO_RESULT) == test->then);
}

int main(void) {
    shell_open(NULL);
    int failed = rig_run_table("values", cases, COUNT_OF(cases), sizeof *cases, test_case);
    shell_close(NULL);
    return failed;
}
