#include "subject/own_files.h"

#include "base/file.h"
#include "base/typed.h"
#include "exec/flags.h"
#include "subject/planner.h"
#include "toolkit/toolkit.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_BYTES = 6 << 20, MOST_FILES = 512 }; // of all files together, which travel in each request

typedef struct {
    OwnProgram *program;
    Arena *arena;
    const char *folder; // the working one, with no slash at its end
    const char **includes;
    int include_count;
    size_t bytes;
    bool is_complete; // every header that may be included has been found
} Search;

// Without . and .., but with its links, under whose names the sources know it.
static const char *whole_path(const Search *search, const char *path) {
    Text whole = {0};
    for (char *rest = arena_format(search->arena, "%s/%s", path[0] == '/' ? "" : search->folder, path), *part;
         (part = strsep(&rest, "/"));) {
        while (text_is(part, "..") && whole.length && whole.data[--whole.length] != '/') {
        }
        if (part[0] && !text_is(part, ".") && !text_is(part, ".."))
            text_format(&whole, "/%s", part);
    }
    const char *kept = whole.length ? arena_copy(search->arena, whole.data, whole.length) : "/";
    text_free(&whole);
    return kept;
}

static bool add_file(Search *search, const char *given, const char *path, Error *error) {
    OwnProgram *program = search->program;
    char *text = NULL;
    for (int i = 0; i < program->file_count; i++)
        if (text_is(program->files[i].path, path))
            return true;
    if (program->file_count == MOST_FILES ||
        !typed_read(search->arena, given, MOST_BYTES - search->bytes, &text, error))
        return false;
    size_t length = strlen(search->folder);
    bool is_near = text_starts(path, search->folder) && path[length] == '/';
    search->bytes += strlen(text);
    *ARENA_PUSH(search->arena, program->files, program->file_count) =
        (SourceFile){.name = is_near ? path + length + 1 : path, .text = text, .path = path};
    return true;
}

static void add_header(Search *search, const char *beside, const char *name) {
    for (int i = beside ? -1 : 0; name[0] != '/' && i < search->include_count; i++) {
        const char *path = arena_format(search->arena, "%s/%s", i < 0 ? beside : search->includes[i], name);
        if (!file_exists(path) || file_is_folder(path))
            continue;
        search->is_complete &= add_file(search, path, whole_path(search, path), &(Error){0});
        return;
    }
}

// The modules beside the script that it names in `import a, b.c` or `from a import b`.
static void add_modules_of(Search *search, SourceFile file) {
    const char *beside = file_parent(search->arena, search->program->files->path);
    for (char *rest = arena_string(search->arena, file.text), *line; (line = strsep(&rest, "\n"));) {
        line += strspn(line, " \t");
        if (!text_starts(line, "import ") && !text_starts(line, "from "))
            continue;
        for (char *word; (word = strsep(&line, " ,"));) {
            for (char *dot = word; (dot = strchr(dot, '.'));)
                *dot = '/';
            add_header(search, beside, arena_format(search->arena, "%s.py", word));
            add_header(search, beside, arena_format(search->arena, "%s/__init__.py", word));
        }
    }
}

static void add_headers_of(Search *search, SourceFile file) {
    for (const char *at = file.text; (at = strchr(at, '#'));) {
        at += 1 + strspn(at + 1, " \t");
        if (!text_starts(at, "include"))
            continue;
        at += strlen("include");
        at += strspn(at, " \t");
        search->is_complete &= *at == '"' || *at == '<';
        if (*at == '"' || *at == '<')
            add_header(search, *at == '"' ? file_parent(search->arena, file.path) : NULL,
                       arena_copy(search->arena, at + 1, strcspn(at + 1, "\">\n")));
    }
}

static bool add_sources(Search *search, const ProgramSources *sources, Error *error) {
    for (int i = 0; i < sources->file_count; i++) {
        const char *whole = NULL;
        if (!program_resolve(search->arena, sources->files[i], false, &whole, error) ||
            !add_file(search, sources->files[i], whole, error))
            return false;
    }
    return true;
}

// The header of an -include goes with the others, under its whole path.
static bool add_flags(Search *search, const ProgramSources *sources, json_t *flags, Error *error) {
    for (int i = 0; i < sources->flag_count; i++) {
        const char *word = sources->flags[i];
        Flag flag;
        if (!flag_read(word, &flag, error))
            return false;
        if (flag.use == FLAG_HEADER) {
            const char *path = whole_path(search, flag.value);
            if (!add_file(search, flag.value, path, error))
                return false;
            word = arena_format(search->arena, "%s=%s", flag.name, path);
        }
        json_array_append_new(flags, plan_text(word));
    }
    return true;
}

// A worker has the headers of its system and its toolkit itself.
static bool add_includes(Search *search, const ProgramSources *sources, json_t *own, json_t *elsewhere, Error *error) {
    const Toolkit *toolkit = NULL;
    const char *root = NULL;
    if (toolkit_find(&toolkit, &(Error){0}))
        program_resolve(search->arena, toolkit->root, true, &root, &(Error){0});
    for (int i = 0; i < sources->include_count; i++) {
        const char *whole = NULL;
        if (!program_resolve(search->arena, sources->includes[i], true, &whole, error))
            return false;
        bool is_installed =
            text_starts(whole, "/usr/include") || (root && !text_is(root, "/usr") && text_starts(whole, root));
        json_array_append_new(is_installed ? elsewhere : own, plan_text(whole));
        if (!is_installed)
            *ARENA_PUSH(search->arena, search->includes, search->include_count) = whole;
    }
    return true;
}

static json_t *words_json(const char **words, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, plan_text(words[i]));
    return list;
}

bool own_files_read(OwnProgram *program, json_t **json, Error *error) {
    const ProgramSources *sources = &program->target.sources;
    char folder[PATH_MAX];
    Search search = {.program = program, .arena = &program->arena, .folder = folder, .is_complete = true};
    if (!getcwd(folder, sizeof folder) || text_is(folder, "/"))
        folder[0] = '\0';
    json_t *files = json_array(), *includes = json_array(), *elsewhere = json_array();
    *json =
        json_pack("{so so so so so so}", "folder", plan_text(folder), "files", files, "includes", includes, "elsewhere",
                  elsewhere, "defines", words_json(sources->defines, sources->define_count), "flags", json_array());
    if (sources->python)
        json_object_set_new(*json, "python", plan_text(sources->python));
    if (!add_includes(&search, sources, includes, elsewhere, error) || !add_sources(&search, sources, error))
        return false;
    int compiled = program->file_count;
    if (!add_flags(&search, sources, json_object_get(*json, "flags"), error))
        return false;
    for (int i = 0; i < program->file_count; i++) {
        (is_script(program->files[i].path) ? add_modules_of : add_headers_of)(&search, program->files[i]);
        json_array_append_new(files, json_pack("{so so sb}", "path", plan_text(program->files[i].path), "text",
                                               plan_text(program->files[i].text), "compiled", i < compiled));
    }
    // A worker on this machine then finds the rest where they are.
    for (int i = 0; !search.is_complete && i < search.include_count + sources->file_count &&
                    i < search.include_count + program->file_count;
         i++)
        json_array_append_new(
            elsewhere, plan_text(i < search.include_count
                                     ? search.includes[i]
                                     : file_parent(search.arena, program->files[i - search.include_count].path)));
    return true;
}
