// Each bad program in tests/fixtures/mistakes gets a right diagnosis from the simulator, and its corrected twin none.
#include "base/file.h"
#include "base/json.h"
#include "tests/support/shell.h"

#include <stdlib.h>

static bool is_listed(const char *list, const char *item) {
    return strstr(arena_format(shell_arena(), ",%s,", list), arena_format(shell_arena(), ",%s,", item)) != NULL;
}

static bool is_right(const json_t *finding, const char *file, const char *kinds, const char *lines) {
    return text_is(file_name(json_text_at(finding, "file")), file) && is_listed(kinds, json_text_at(finding, "kind")) &&
           is_listed(lines, arena_format(shell_arena(), "%.0f", json_number_at(finding, "line")));
}

static Ran exec(const char *file, const json_t **findings) {
    Ran ran =
        shell("rm -f r.json; cudalab exec --backend sim \"$ROOT/tests/fixtures/mistakes/%s\" --report r.json", file);
    *findings = json_object_get(shell("cat r.json").json, "findings");
    return ran;
}

static void check_twins(const char *name, const char *kinds, const char *lines) {
    const json_t *findings = NULL;
    const char *bad = arena_format(shell_arena(), "%s.bad.cu", name);
    Ran ran = exec(bad, &findings);
    bool found = false;
    for (size_t i = 0; i < json_array_size(findings); i++)
        found |= is_right(json_array_get(findings, i), bad, kinds, lines);
    if (!found || ran.code != 1)
        fail_msg("%s: exit %d, and wanted %s on line %s:\n%s", bad, ran.code, kinds, lines, ran.err);
    ran = exec(arena_format(shell_arena(), "%s.good.cu", name), &findings);
    if (json_array_size(findings) || ran.code != 0 || !text_is(ran.out, "OK\n"))
        fail_msg("%s.good.cu: exit %d\n%s%s", name, ran.code, ran.out, ran.err);
}

static void every_mistake_is_diagnosed_and_no_twin_is_blamed(void **state) {
    (void)state;
    char *rows = arena_string(shell_arena(), shell("tail -n +2 \"$ROOT/tests/fixtures/mistakes/expected.tsv\"").out);
    long count = 0;
    for (char *row; (row = strsep(&rows, "\n")) && row[0]; count++) {
        const char *name = strsep(&row, "\t"), *kinds = strsep(&row, "\t"), *lines = strsep(&row, "\t");
        check_twins(name, kinds, lines);
    }
    assert_int_equal(count, strtol(shell("ls \"$ROOT\"/tests/fixtures/mistakes/*.bad.cu | wc -l").out, NULL, 10));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_mistake_is_diagnosed_and_no_twin_is_blamed)};
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
