#include "worker/program_files.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/typed.h"
#include "compile/outline.h"
#include "exec/flags.h"
#include "worker/job.h"

#include <limits.h>
#include <stdlib.h>
#include <utime.h>

// Linked into every program. On a pipe, C would hold its output back until it ends, and lose it in a crash.
static const char line_buffering[] =
    "#include <stdio.h>\n"
    "__attribute__((constructor(101))) static void buffer_lines(void) { setvbuf(stdout, NULL, _IOLBF, 0); }\n";

// The path has no links in it, as the compiler's will not.
static bool make_folder(Arena *arena, const Source *source, Hash key, const char **folder, Error *error) {
    const char *place =
        path_cache_or(arena, source->private_folder, arena_format(arena, "sources/%s", hash_label(key).text));
    char resolved[PATH_MAX];
    if (!file_make_folders(place, error))
        return false;
    utime(place, NULL); // so that trimming the cache spares it
    *folder = realpath(place, resolved) ? arena_string(arena, resolved) : place;
    return true;
}

// A file that is in place stays untouched, since another worker may be compiling it.
static bool write_file(const char *path, const char *text, Error *error) {
    Arena arena = {0};
    char *kept = NULL;
    bool ok = (file_read(&arena, path, LONGEST_MESSAGE, &kept, NULL, error) && text_is(kept, text)) ||
              file_write(path, text, strlen(text), error);
    arena_free(&arena);
    return ok;
}

static bool add_lone_file(Arena *arena, const Source *source, const char *name, const char *text,
                          ProgramSources *sources, Error *error) {
    const char *folder = NULL;
    return make_folder(arena, source, hash_string(HASH_START, text), &folder, error) &&
           write_file(*ARENA_PUSH(arena, sources->files, sources->file_count) =
                          arena_format(arena, "%s/%s", folder, name),
                      text, error);
}

static const char *with_macros(Arena *arena, const char *text, const json_t *macros) {
    if (!json_object_size(macros))
        return text;
    IntegerMacro *own = NULL, *in_branches = NULL;
    int own_count = source_integer_macros(arena, text, &own), count = 0;
    for (int i = 0, more = source_branch_macros(arena, text, "", "", &in_branches); i < more; i++)
        *ARENA_PUSH(arena, own, own_count) = in_branches[i];
    const char **names = ARENA_NEW(arena, const char *, own_count);
    int64_t *values = ARENA_NEW(arena, int64_t, own_count);
    for (int i = 0; i < own_count; i++) {
        names[count] = own[i].name;
        values[count] = json_integer_value(json_object_get(macros, own[i].name));
        count += json_is_integer(json_object_get(macros, own[i].name));
    }
    return source_with_defines(arena, text, names, values, count);
}

static bool is_plain_path(const char *path) {
    return path && path[0] == '/' && !strstr(path, "/../") && !text_ends(path, "/..");
}

static void add_words(Arena *arena, const json_t *list, const char ***words, int *count) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_is_string(json_array_get(list, i)))
            *ARENA_PUSH(arena, *words, *count) = arena_string(arena, json_string_value(json_array_get(list, i)));
}

static void add_options(Arena *arena, const json_t *program, const json_t *macros, ProgramSources *sources) {
    const char **elsewhere = NULL;
    int count = 0;
    if (json_is_string(json_object_get(program, "python")))
        sources->python = arena_string(arena, json_text_at(program, "python"));
    add_words(arena, json_object_get(program, "flags"), &sources->flags, &sources->flag_count);
    add_words(arena, json_object_get(program, "defines"), &sources->defines, &sources->define_count);
    add_words(arena, json_object_get(program, "elsewhere"), &elsewhere, &count);
    for (int i = 0; i < count; i++)
        if (file_is_folder(elsewhere[i]))
            *ARENA_PUSH(arena, sources->includes, sources->include_count) = elsewhere[i];
    for (int i = 0; i < sources->define_count; i++) {
        const char *name = arena_copy(arena, sources->defines[i], strcspn(sources->defines[i], "="));
        if (json_is_integer(json_object_get(macros, name)))
            sources->defines[i] =
                arena_format(arena, "%s=%lld", name, json_integer_value(json_object_get(macros, name)));
    }
}

// A script finds its modules and its data beside itself, so it runs where it is if all its files are there.
static bool is_script_in_place(Arena *arena, const json_t *list) {
    bool is_here = is_script(json_text_at(json_array_get(list, 0), "path"));
    for (size_t i = 0; is_here && i < json_array_size(list); i++) {
        const json_t *file = json_array_get(list, i);
        char *text = NULL;
        is_here = typed_read(arena, json_text_at(file, "path"), LONGEST_MESSAGE, &text, &(Error){0}) &&
                  text_is(text, json_text_at(file, "text"));
    }
    return is_here;
}

// The user's files lie under one folder as they lie under /, so that they include each other as they do there.
static bool add_own_files(Arena *arena, const json_t *request, const Source *source, ProgramFiles *files,
                          Error *error) {
    const json_t *program = json_object_get(request, "program"), *macros = json_object_get(request, "macros"),
                 *list = json_object_get(program, "files"), *includes = json_object_get(program, "includes");
    ProgramSources *sources = &files->sources;
    const char *root = "";
    bool is_in_place = is_script_in_place(arena, list);
    if (!is_in_place && !make_folder(arena, source, hash_json(hash_json(HASH_START, program), macros), &root, error))
        return false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *file = json_array_get(list, i);
        const char *path = arena_format(arena, "%s%s", root, json_text_at(file, "path"));
        if (!is_plain_path(json_text_at(file, "path")))
            return MALFORMED(error, "a program's files have whole paths");
        if (!is_in_place && !write_file(path, with_macros(arena, json_text_at(file, "text"), macros), error))
            return false;
        if (json_is_true(json_object_get(file, "compiled")))
            *ARENA_PUSH(arena, sources->files, sources->file_count) = path;
    }
    for (size_t i = 0; i < json_array_size(includes); i++) {
        const char *folder = json_string_value(json_array_get(includes, i));
        if (!is_plain_path(folder))
            return MALFORMED(error, "a program's files have whole paths");
        if (!file_make_folders(*ARENA_PUSH(arena, sources->includes, sources->include_count) =
                                   arena_format(arena, "%s%s", root, folder),
                               error))
            return false;
    }
    sources->root = is_in_place ? NULL : root;
    add_options(arena, program, macros, sources);
    for (int i = 0; i < sources->flag_count; i++) {
        Flag flag;
        if (flag_read(sources->flags[i], &flag, &(Error){0}) && flag.use == FLAG_HEADER && is_plain_path(flag.value))
            sources->flags[i] = arena_format(arena, "%s=%s%s", flag.name, root, flag.value);
    }
    files->renames[0].path = arena_format(arena, "%s%s/", root, json_text_at(program, "folder"));
    files->renames[1].path = root;
    files->renames[0].name = files->renames[1].name = "";
    files->rename_count = !is_in_place ? 2 : json_text_at(program, "folder")[0] != 0;
    return sources->file_count || MALFORMED(error, "a program needs a file to compile");
}

bool program_files_write(Arena *arena, const json_t *request, const Source *source, ProgramFiles *files, Error *error) {
    *files = (ProgramFiles){.sources = {.private_folder = source->private_folder, .sandbox = source->sandbox}};
    ProgramSources *sources = &files->sources;
    bool is_own = json_object_get(request, "program"),
         ok = is_own ? add_own_files(arena, request, source, files, error)
                     : add_lone_file(arena, source, file_name(source->name), source->text, sources, error);
    if (ok && !is_own) {
        files->renames[0].path = sources->files[0];
        files->renames[files->rename_count++].name = arena_string(arena, source->name);
    }
    sources->added_count = ok && !is_script(sources->files[0]);
    if (ok &&
        (!sources->added_count || add_lone_file(arena, source, "line_buffering.c", line_buffering, sources, error)))
        return true;
    return error->file[0] &&
           FAIL(error, ERROR_UNAVAILABLE, "programs are built in the cache, which cannot be written: %s",
                error_line(error).text);
}

bool program_files_add_data(Arena *arena, const json_t *request, const Source *source, const char **arguments,
                            ProgramFiles *files, Error *error) {
    const json_t *words = json_object_get(request, "args");
    bool ok = true;
    for (size_t i = 0; ok && arguments && i < json_array_size(words); i++) {
        const char *name = json_string_value(json_array_get(words, i)), *folder = NULL;
        const json_t *file = json_object_get(json_object_get(request, "data"), name);
        if (!file)
            continue;
        Text bytes = {0};
        json_add_bytes(file, &bytes);
        ok = make_folder(arena, source, hash_bytes(HASH_START, bytes.data, bytes.length), &folder, error);
        if (ok) {
            arguments[i + 1] = arena_format(arena, "%s/%s", folder, file_name(name));
            *ARENA_PUSH(arena, files->data, files->data_count) = arguments[i + 1];
            ok = file_write(arguments[i + 1], text_string(&bytes), bytes.length, error);
        }
        text_free(&bytes);
    }
    return ok;
}

const char *program_files_rename(Arena *arena, const ProgramFiles *files, const char *words) {
    for (int i = 0; i < files->rename_count; i++) {
        const char *path = files->renames[i].path;
        Text renamed = {0};
        if (!strstr(words, path))
            continue;
        for (const char *at; (at = strstr(words, path)); words = at + strlen(path)) {
            text_append(&renamed, words, (size_t)(at - words));
            text_add(&renamed, files->renames[i].name);
        }
        text_add(&renamed, words);
        words = arena_string(arena, text_string(&renamed));
        text_free(&renamed);
    }
    return words;
}
