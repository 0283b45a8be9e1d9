// Answers as learners write them, in tests/fixtures/answers/EXERCISE/. Each begins "// passes" or "// fails as REASON".
#include "base/file.h"
#include "base/json.h"
#include "tests/support/rig.h"
#include "tests/support/shell.h"

#include <glob.h>

typedef struct {
    const char *name, *lesson, *path;
} Answer;

static void test_answer(void **state) {
    const Answer *answer = *state;
    char *text = NULL;
    assert_true(file_read(shell_arena(), answer->path, 1 << 20, &text, NULL, &(Error){0}));
    Ran ran = shell("cudalab check %s --file '%s' --backend %s --seed 4097 --json", answer->lesson, answer->path,
                    shell_backend());
    const char *reason = json_text_at(ran.json, "reason");
    const char *first_line = ran.code ? arena_format(shell_arena(), "// fails as %s\n", reason) : "// passes\n";
    if (!text_starts(text, first_line))
        fail_msg("%s: %s%s", answer->name, ran.out, ran.err);
    assert_int_equal(ran.code, reason[0] != '\0');
    assert_int_equal(json_is_true(json_object_get(ran.json, "passed")), !reason[0]);
}

// With an argument, only the lessons whose ids begin so.
int main(int count, char **arguments) {
    Arena arena = {0};
    const char *folder = arena_format(&arena, "%s/tests/fixtures/answers/", path_home());
    glob_t found;
    Answer *answers = NULL;
    int answer_count = 0;
    glob(arena_format(&arena, "%s*/*/*.cu", folder), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = arena_string(&arena, found.gl_pathv[i]), *name = path + strlen(folder);
        if (count < 2 || text_starts(name, arguments[1]))
            *ARENA_PUSH(&arena, answers, answer_count) = (Answer){name, file_parent(&arena, name), path};
    }
    globfree(&found);
    shell_open(NULL);
    int failed = rig_run_table("answers", answers, (size_t)answer_count, sizeof *answers, test_answer);
    shell_close(NULL);
    arena_free(&arena);
    return failed;
}
