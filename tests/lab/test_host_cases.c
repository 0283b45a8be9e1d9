// Each case in tests/fixtures/host_cases draws the findings and remarks that are marked in it, and no others.
#include "base/file.h"
#include "base/json.h"
#include "tests/support/rig.h"
#include "tests/support/shell.h"

#define MARK "// draws "

typedef struct {
    const char *name, *file;
    const char *id, *words; // NULL for a correct program
    int line;
} HostCase;

static void test_case(void **state) {
    const HostCase *wanted = *state;
    Ran ran = shell("cudalab exec --backend sim \"$ROOT/tests/fixtures/host_cases/%s\" --report r.json -- %s",
                    wanted->file, wanted->name);
    const json_t *report = shell("cat r.json").json, *findings = json_object_get(report, "findings"),
                 *remarks = json_object_get(report, "remarks"),
                 *first = json_array_get(json_array_size(findings) ? findings : remarks, 0);
    bool is_right = wanted->id ? text_is(json_text_at(first, "id"), wanted->id) &&
                                     text_is(file_name(json_text_at(first, "file")), wanted->file) &&
                                     json_int_at(first, "line") == wanted->line &&
                                     strstr(json_text_at(first, "message"), wanted->words)
                               : true;
    if (!is_right || json_array_size(findings) + json_array_size(remarks) != (wanted->id != NULL) ||
        ran.code != (json_array_size(findings) > 0))
        fail_msg("%s: exit %d, and wanted %s on line %d:\n%s", wanted->name, ran.code,
                 wanted->id ? wanted->id : "nothing", wanted->line, ran.err);
}

static void read_cases(Arena *arena, const char *file, const char *prefix, HostCase **cases, int *count) {
    char *rest = NULL;
    HostCase next = {.file = file};
    const char *path = arena_format(arena, "%s/tests/fixtures/host_cases/%s", path_home(), file);
    assert_true(file_read(arena, path, 1 << 20, &rest, NULL, &(Error){0}));
    for (int number = 1; rest; number++) {
        char *line = strsep(&rest, "\n"), *mark = strstr(line, MARK);
        if (text_starts(line, "CASE("))
            next.name = arena_copy(arena, line + strlen("CASE("), strcspn(line, ")") - strlen("CASE("));
        if (mark) {
            mark += strlen(MARK);
            next.id = strsep(&mark, ":");
            next.words = mark ? mark + 1 : "";
            next.line = number;
        }
        if (!next.name || !text_is(line, "}"))
            continue;
        if (text_starts(next.name, prefix) || text_starts(file, prefix))
            *ARENA_PUSH(arena, *cases, *count) = next;
        next = (HostCase){.file = file};
    }
}

// With an argument, only the cases or files whose names begin so.
int main(int count, char **arguments) {
    static const char *const files[] = {"host_races.cu", "stream_races.cu", "host_arrays.cu", "remarks.cu",
                                        "variables.cu",  "garbage.cu",      "advice.cu",      "child_grids.cu"};
    Arena arena = {0};
    HostCase *cases = NULL;
    int case_count = 0;
    for (size_t i = 0; i < COUNT_OF(files); i++)
        read_cases(&arena, files[i], count > 1 ? arguments[1] : "", &cases, &case_count);
    shell_open(NULL);
    int failed = rig_run_table("host cases", cases, (size_t)case_count, sizeof *cases, test_case);
    shell_close(NULL);
    arena_free(&arena);
    return failed;
}
