#include "learner/workspace.h"

#include "base/file.h"
#include "base/typed.h"

#include <stdlib.h>
#include <sys/wait.h>

enum { COMMENT_WIDTH = 76, SHELL_CANNOT_RUN = 126 };

const char *workspace_path(Arena *arena, const Exercise *exercise) {
    return path_data(arena, arena_format(arena, "work/%s.cu", exercise->key));
}

// An editor hides the lab, so the task comes along. Its paragraphs are filled anew, and its lists and code are not.
static void add_task(Arena *arena, Text *text, const char *task) {
    int column = 0;
    bool in_code = false;
    for (char *rest = arena_string(arena, task); rest && *rest;) {
        char *line = strsep(&rest, "\n");
        bool fence = text_starts(line, "```"), verbatim = in_code || !line[0];
        in_code ^= fence;
        if (column && (fence || verbatim || text_starts(line, "- "))) {
            text_add(text, "\n");
            column = 0;
        }
        if (verbatim && !fence)
            text_format(text, "//%s%s%s\n", line[0] ? "     " : "", line, text_ends(line, "\\") ? " //" : "");
        for (const char *word; !verbatim && !fence && (word = strsep(&line, " "));) {
            if (column && column + text_width(word) >= COMMENT_WIDTH && text->data[text->length - 1] != '\\') {
                text_add(text, "\n");
                column = 0;
            }
            if (word[0])
                text_format(text, "%s %s", column ? "" : "//", word);
            column += word[0] ? 1 + text_width(word) : 0;
        }
    }
    text_add(text, column ? "\n\n" : "\n");
}

const char *workspace_task_comment(Arena *arena, const Exercise *exercise) {
    Text text = {0};
    add_task(arena, &text, exercise->task);
    const char *comment = arena_string(arena, text_string(&text));
    text_free(&text);
    return comment;
}

static bool write_starter(Arena *arena, const Exercise *exercise, Error *error) {
    const char *text =
        arena_format(arena, "%s%s", workspace_task_comment(arena, exercise), exercise->variant.source.text);
    return file_keep(workspace_path(arena, exercise), text, strlen(text), error);
}

bool workspace_ensure(const Exercise *exercise, Error *error) {
    Arena arena = {0};
    bool ok = file_exists(workspace_path(&arena, exercise)) || write_starter(&arena, exercise, error);
    arena_free(&arena);
    return ok;
}

const char *workspace_numba(Arena *arena, const Lesson *lesson, Error *error) {
    const char *path = path_data(arena, arena_format(arena, "work/%s.py", lesson->subject.key));
    return file_exists(path) || file_keep(path, lesson->numba.text, strlen(lesson->numba.text), error) ? path : NULL;
}

// The backup is a second copy until the starter has taken the file's place, so a full disk loses nothing.
bool workspace_reset(Arena *arena, const Exercise *exercise, const char **backup, Error *error) {
    const char *path = workspace_path(arena, exercise);
    char *contents = NULL;
    size_t size = 0;
    *backup = file_exists(path) ? file_free_name(arena, arena_format(arena, "%s.backup", path)) : NULL;
    if (*backup &&
        !(file_read(arena, path, SIZE_MAX, &contents, &size, error) && file_keep(*backup, contents, size, error)))
        return false;
    return write_starter(arena, exercise, error);
}

// The editor's name may have options, as in "code --wait", and is the shell's to read. The file's name is not.
bool editor_run(const char *path, Error *error) {
    Arena arena = {0};
    const char *visual = getenv("VISUAL"), *editor = visual && visual[0] ? visual : getenv("EDITOR");
    editor = editor && editor[0] ? editor : "$(command -v nano || echo vi)";
    setenv("CUDALAB_FILE", path, 1);
    int status = system(arena_format(&arena, "%s \"$CUDALAB_FILE\"", editor));
    bool ok = (status >= 0 && !(WIFEXITED(status) && (WEXITSTATUS(status) & ~1) == SHELL_CANNOT_RUN)) ||
              FAIL(error, ERROR_UNAVAILABLE,
                   "no editor could be started. Name yours in $VISUAL or $EDITOR, or open %s yourself", path);
    arena_free(&arena);
    return ok;
}

bool workspace_edit(const Exercise *exercise, Error *error) {
    Arena arena = {0};
    bool ok = workspace_ensure(exercise, error) && editor_run(workspace_path(&arena, exercise), error);
    arena_free(&arena);
    return ok;
}

bool workspace_read(Arena *arena, const char *path, SourceFile *source, Error *error) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    char *text = NULL;
    if (!typed_read(arena, path, LARGEST_ANSWER, &text, error))
        return false;
    const char *name = file_name(path);
    bool usable = text_ends(name, ".cu") && !name[strspn(name, plain)] && name[0] != '-';
    *source = (SourceFile){
        .name = arena_string(arena, usable ? name : "answer.cu"), .text = text, .path = arena_string(arena, path)};
    return true;
}
