#include "lesson/headers.h"

#include "base/file.h"
#include "base/typed.h"
#include "compile/outline.h"

#include <limits.h>
#include <stdlib.h>

enum { LARGEST_TEXT = 4 << 20, DEEPEST = 64 };

typedef struct {
    Arena *arena;
    JoinedSource *joined;
    Text text;
    const char *open[DEEPEST]; // the paths of the files that are being copied
    Error *error;
} Joining;

static const char *real_path(Arena *arena, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) && !file_is_folder(real) ? arena_string(arena, real) : NULL;
}

static int number_of(Joining *joining, const char *path) {
    JoinedSource *joined = joining->joined;
    for (int i = 0; i < joined->path_count; i++)
        if (text_is(joined->paths[i], path))
            return i;
    *ARENA_PUSH(joining->arena, joined->paths, joined->path_count) = path;
    return joined->path_count - 1;
}

static bool is_pragma_once(const Outline *outline, int at) {
    return is_directive(outline, at, "pragma") && token_is(outline, at + 2, "once");
}

static bool ends_branch(const Outline *outline, int at) {
    return is_directive(outline, at, "else") || is_directive(outline, at, "elif") || is_directive(outline, at, "endif");
}

static bool add_file(Joining *joining, int depth, const char *name, const char *text);

// One that includes itself by way of others has a guard, which would skip it there.
static bool add_header(Joining *joining, int depth, const char *path, const char *name) {
    char *text = NULL;
    for (int i = 0; i < depth; i++)
        if (text_is(joining->open[i], path))
            return true;
    if (depth == DEEPEST || joining->text.length > LARGEST_TEXT)
        return FAIL_AT(joining->error, ERROR_INPUT, joining->open[0], 0, "its headers are too large");
    if (!typed_read(joining->arena, path, LARGEST_TEXT, &text, joining->error))
        return false;
    Arena arena = {0};
    Outline outline = outline_of(&arena, text_past_byte_order_mark(text));
    bool is_once = false;
    for (int at = 0; at < outline.token_count; at++)
        is_once |= is_pragma_once(&outline, at);
    arena_free(&arena);
    int number = number_of(joining, joining->open[depth] = path);
    if (is_once)
        text_format(&joining->text, "#ifndef CUDALAB_HEADER_%d\n#define CUDALAB_HEADER_%d\n", number, number);
    text_format(&joining->text, "#line 1 \"%s\"\n", name);
    bool ok = add_file(joining, depth, name, text);
    text_add(&joining->text, is_once ? "\n#endif" : "");
    return ok;
}

// A #line in a branch that is skipped has no effect, so one follows the end of each branch too.
static bool add_file(Joining *joining, int depth, const char *name, const char *text) {
    Arena arena = {0};
    Outline outline = outline_of(&arena, text_past_byte_order_mark(text));
    const char *copied = outline.text, *folder = file_parent(&arena, joining->open[depth]);
    bool ok = true;
    for (int at = 0; ok && at + 1 < outline.token_count; at++) {
        const char *operand = is_directive(&outline, at, "include") ? token_text(&arena, &outline, at + 2) : "",
                   *header = operand[0] == '"' ? arena_copy(&arena, operand + 1, strcspn(operand + 1, "\"")) : NULL,
                   *path = header ? real_path(joining->arena, arena_format(&arena, "%s/%s", folder, header)) : NULL;
        bool is_replaced = path || (depth && is_pragma_once(&outline, at));
        if (!is_replaced && !(joining->joined->path_count && ends_branch(&outline, at)))
            continue;
        int last = directive_end(&outline, at) - 1;
        const char *end = is_replaced ? outline.tokens[at].start : token_end(&outline, last);
        text_append(&joining->text, copied, (size_t)(end - copied));
        copied = token_end(&outline, last);
        ok = !path || add_header(joining, depth + 1, path, strpbrk(path, "\"\\\n") ? header : path);
        text_format(&joining->text, "\n#line %d \"%s\"\n", outline.tokens[last].line, name);
    }
    text_add(&joining->text, copied);
    arena_free(&arena);
    return ok;
}

bool headers_join(Arena *arena, const char *path, const char *name, const char *text, JoinedSource *joined,
                  Error *error) {
    const char *real = real_path(arena, path);
    Joining joining = {arena, joined, .open = {real ? real : path}, .error = error};
    *joined = (JoinedSource){0};
    bool ok = add_file(&joining, 0, name, text);
    joined->text = joined->path_count ? arena_string(arena, text_string(&joining.text)) : text;
    text_free(&joining.text);
    return ok;
}
