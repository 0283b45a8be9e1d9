// Each bad program in tests/fixtures/mistakes gets a right diagnosis from the simulator, and each good one none.
#include "base/file.h"
#include "base/json.h"
#include "tests/support/rig.h"
#include "tests/support/shell.h"

#include <glob.h>

// A row of expected.tsv. A good program with no bad twin has only its name.
typedef struct {
    const char *name, *kinds, *lines, *words;
} Mistake;

static bool is_listed(const char *list, const char *item) {
    return strstr(arena_format(shell_arena(), ",%s,", list), arena_format(shell_arena(), ",%s,", item)) != NULL;
}

static bool has_right_one(const json_t *findings, const Mistake *mistake, const char *file) {
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (text_is(file_name(json_text_at(finding, "file")), file) &&
            is_listed(mistake->kinds, json_text_at(finding, "kind")) &&
            is_listed(mistake->lines, arena_format(shell_arena(), "%d", json_int_at(finding, "line"))) &&
            strstr(json_text_at(finding, "message"), mistake->words))
            return true;
    }
    return false;
}

static Ran exec(const char *file, const json_t **findings, const json_t **remarks) {
    Ran ran =
        shell("rm -f r.json; cudalab exec --backend sim \"$ROOT/tests/fixtures/mistakes/%s\" --report r.json", file);
    const json_t *report = shell("cat r.json").json;
    *findings = json_object_get(report, "findings");
    *remarks = json_object_get(report, "remarks");
    return ran;
}

static void check_bad(const Mistake *mistake) {
    const json_t *findings = NULL, *remarks = NULL;
    const char *file = arena_format(shell_arena(), "%s.bad.cu", mistake->name);
    Ran ran = exec(file, &findings, &remarks);
    if (!(has_right_one(findings, mistake, file) && ran.code == 1) && !has_right_one(remarks, mistake, file))
        fail_msg("%s: exit %d, and wanted %s on line %s:\n%s", file, ran.code, mistake->kinds, mistake->lines, ran.err);
}

// One with no twin does something doubtful but harmless, and may draw a remark.
static void test_mistake(void **state) {
    const Mistake *mistake = *state;
    const json_t *findings = NULL, *remarks = NULL;
    if (mistake->kinds)
        check_bad(mistake);
    Ran ran = exec(arena_format(shell_arena(), "%s.good.cu", mistake->name), &findings, &remarks);
    if (json_array_size(findings) || json_array_size(remarks) > !mistake->kinds || ran.code != 0 ||
        !text_is(ran.out, "OK\n"))
        fail_msg("%s.good.cu: exit %d\n%s%s", mistake->name, ran.code, ran.out, ran.err);
    assert_int_equal(shell("test -f \"$ROOT/tests/fixtures/mistakes/%s.bad.cu\"", mistake->name).code, !mistake->kinds);
}

static Mistake mistake_named(Arena *arena, const char *table, const char *name) {
    const char *row = strstr(table, arena_format(arena, "\n%s\t", name));
    char *rest = row ? arena_string(arena, row + strlen(name) + 2) : NULL;
    Mistake mistake = {name, strsep(&rest, "\t"), NULL, NULL};
    mistake.lines = strsep(&rest, "\t");
    mistake.words = strsep(&rest, "\t");
    return mistake;
}

// With an argument, only those whose names begin so.
int main(int count, char **arguments) {
    Arena arena = {0};
    const char *folder = arena_format(&arena, "%s/tests/fixtures/mistakes/", path_home());
    char *table = NULL;
    if (!file_read(&arena, arena_format(&arena, "%sexpected.tsv", folder), 1 << 20, &table, NULL, &(Error){0}))
        return 1;
    glob_t found;
    Mistake *mistakes = NULL;
    int mistake_count = 0;
    glob(arena_format(&arena, "%s%s*.good.cu", folder, count > 1 ? arguments[1] : ""), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = found.gl_pathv[i] + strlen(folder);
        *ARENA_PUSH(&arena, mistakes, mistake_count) =
            mistake_named(&arena, table, arena_copy(&arena, name, strcspn(name, ".")));
    }
    globfree(&found);
    shell_open(NULL);
    int failed = rig_run_table("mistakes", mistakes, (size_t)mistake_count, sizeof *mistakes, test_mistake);
    shell_close(NULL);
    arena_free(&arena);
    return failed;
}
