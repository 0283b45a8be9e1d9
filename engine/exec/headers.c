// The files that decide a build: those that the compiler has read, and those that it has looked for in vain.
#include "base/file.h"
#include "base/typed.h"
#include "compile/environment.h"
#include "compile/run.h"
#include "exec/builder.h"

#include <stdlib.h>

enum { LARGEST_HEADER = 256 << 20, LONGEST_NAME = 1024 };

// A rule for make: "object : source header \" and so on, with "\ " for a space in a name.
bool headers_read(Builder *builder, const char *dependency_file) {
    char *rule = NULL;
    if (!compiler_read(builder->arena, dependency_file, &rule, NULL, builder->error))
        return false;
    Text name = {0};
    for (const char *at = strstr(rule, ": ") ? strstr(rule, ": ") + 1 : ""; *at; at++) {
        bool escaped = *at == '\\' && at[1] && at[1] != '\n';
        at += escaped;
        if (escaped || !strchr(" \t\n\\", *at)) {
            text_append(&name, at, 1);
        } else if (name.length) {
            // A link keeps its own name, since it may come to lead elsewhere.
            char *folder = realpath(file_parent(builder->arena, name.data), NULL);
            if (folder && !text_is(folder, builder->scratch.sandbox.folder))
                words_add(builder, &builder->headers, "%s/%s", folder, file_name(name.data));
            free(folder);
            name.length = 0;
        }
    }
    text_free(&name);
    return true;
}

bool header_is_installed(const Builder *builder, const char *path) {
    char *root = realpath(builder->toolkit->root, NULL);
    bool installed = text_starts(path, "/usr/include/") || text_starts(path, "/usr/lib/") ||
                     (root && !text_is(root, "/usr") && text_starts(path, root) && path[strlen(root)] == '/');
    free(root);
    return installed;
}

typedef struct {
    json_t *places; // as a set
    const char **folders;
    int folder_count, own_folder_count; // the user's come first, and then the system's
    bool complete;
} Search;

// An installed header looks in the user's folders too, but its neighbours change only together with it.
static void add_places(Search *search, const char *beside, const char *name) {
    Arena arena = {0};
    if (name[0] == '/')
        json_object_set_new_nocheck(search->places, name, json_null());
    for (int i = beside ? -1 : 0; name[0] != '/' && i < (beside ? search->folder_count : search->own_folder_count); i++)
        json_object_set_new_nocheck(
            search->places, arena_format(&arena, "%s/%s", i < 0 ? beside : search->folders[i], name), json_null());
    arena_free(&arena);
}

// It takes #include and __has_include wherever they stand, since a place too many does no harm.
static void scan(Search *search, const char *path, bool installed) {
    Arena arena = {0};
    char *text = "";
    const char *beside = installed ? NULL : file_parent(&arena, path);
    search->complete &= typed_read(&arena, path, LARGEST_HEADER, &text, &(Error){0});
    for (const char *at = text; (at = strstr(at, "include"));) {
        bool asks = at - text >= (int)strlen("has_") && text_starts(at - strlen("has_"), "has_");
        at += strlen("include");
        at += text_starts(at, "_next") ? strlen("_next") : 0;
        at += strspn(at, " \t");
        asks &= *at == '(';
        at += strspn(at, "( \t");
        size_t length = *at == '<' || *at == '"' ? strcspn(at + 1, ">\"\n") : 0;
        if (length && length < LONGEST_NAME)
            add_places(search, beside, arena_copy(&arena, at + 1, length));
        search->complete &= length || !asks || installed;
    }
    if (!installed) // a macro may have named it
        add_places(search, beside, file_name(path));
    arena_free(&arena);
}

bool headers_list(Builder *builder, Text *list) {
    Search search = {.places = json_object(), .complete = true};
    for (int i = 0; i < builder->sources->include_count; i++)
        *ARENA_PUSH(builder->arena, search.folders, search.folder_count) = builder->sources->includes[i];
    environment_header_folders(builder->arena, &search.folders, &search.folder_count);
    search.own_folder_count = search.folder_count;
    const char *const of_system[] = {builder->toolkit->include, "/usr/local/include", "/usr/include"};
    for (size_t i = 0; i < COUNT_OF(of_system); i++)
        *ARENA_PUSH(builder->arena, search.folders, search.folder_count) = of_system[i];
    for (int i = 0; i < builder->headers.count; i++) {
        const char *path = builder->headers.words[i];
        bool installed = header_is_installed(builder, path);
        json_object_set_new_nocheck(search.places, path, json_null());
        if (!installed || search.own_folder_count)
            scan(&search, path, installed);
    }
    for (void *at = json_object_iter(search.places); at; at = json_object_iter_next(search.places, at))
        text_format(list, "%s\n", json_object_iter_key(at));
    json_decref(search.places);
    return search.complete;
}
