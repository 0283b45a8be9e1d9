// All that the user has written of a program.
#include "base/file.h"
#include "base/typed.h"
#include "exec/program.h"

enum { MOST_FILES = 256, LARGEST_FILE = 16 << 20 };

typedef struct {
    const ProgramSources *sources;
    Arena arena;
    const char *paths[MOST_FILES];
    int count;
    Text all;
} Gathering;

static void gather(Gathering *gathering, const char *path) {
    Arena *arena = &gathering->arena;
    char *text = NULL;
    for (int i = 0; i < gathering->count; i++)
        if (text_is(gathering->paths[i], path))
            return;
    if (gathering->count == MOST_FILES || !typed_read(arena, path, LARGEST_FILE, &text, &(Error){0}))
        return;
    gathering->paths[gathering->count++] = path;
    text_format(&gathering->all, "%s\n", text);
    for (const char *at = text; (at = strstr(at, "include"));) {
        at += strlen("include");
        at += strspn(at, " \t");
        const char *name = *at == '"' || *at == '<' ? arena_copy(arena, at + 1, strcspn(at + 1, "\">\n")) : NULL;
        for (int i = -1; name && i < gathering->sources->include_count; i++)
            gather(gathering, arena_format(arena, "%s/%s",
                                           i < 0 ? file_parent(arena, path) : gathering->sources->includes[i], name));
    }
}

const char *program_own_text(Arena *arena, const ProgramSources *sources) {
    Gathering gathering = {.sources = sources};
    for (int i = 0; i < sources->file_count && !is_script(sources->files[i]); i++)
        gather(&gathering, sources->files[i]);
    const char *all = arena_string(arena, text_string(&gathering.all));
    text_free(&gathering.all);
    arena_free(&gathering.arena);
    return all;
}
