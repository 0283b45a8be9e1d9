#include "lesson/pack.h"

#include "base/file.h"
#include "base/hash.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

enum { LONGEST_PACK_NAME = 40, LARGEST_LINK_LIST = 1 << 20 };

// As it is, if there is no such file.
static const char *resolved(Arena *arena, const char *path) {
    char real[PATH_MAX];
    return arena_string(arena, realpath(path, real) ? real : path);
}

bool path_is_inside(const char *path, const char *folder) {
    char real[PATH_MAX];
    size_t length = strlen(folder) - text_ends(folder, "/");
    return realpath(path, real) && strncmp(real, folder, length) == 0 && (real[length] == '/' || !real[length]);
}

// It becomes part of a file's name and of a key in JSON.
static const char *plain_name(Arena *arena, const char *name) {
    char *plain = arena_copy(arena, name, strnlen(name, LONGEST_PACK_NAME));
    for (char *at = plain; *at; at++)
        *at = isascii(*at) && (isalnum(*at) || *at == '-') ? *at : '_';
    return plain;
}

static const char *trust_path(Arena *arena, const Pack *pack) {
    return path_state(arena, arena_format(arena, "%strusted", pack->scope));
}

// The file holds the whole path, since another folder can be made to have the same mark.
static bool is_remembered(Arena *arena, const Pack *pack) {
    char *kept = NULL;
    return file_read(arena, trust_path(arena, pack), PATH_MAX, &kept, NULL, &(Error){0}) &&
           text_is(kept, arena_format(arena, "%s\n", pack->lessons));
}

static const char *links_path(Arena *arena, const Pack *pack) {
    return path_state(arena, arena_format(arena, "%slinks", pack->scope));
}

// A line for each link: the pack's whole path, as for trust, then a tab, and the file's.
static char *allowed_links(Arena *arena, const Pack *pack) {
    char *kept = NULL;
    return file_read(arena, links_path(arena, pack), LARGEST_LINK_LIST, &kept, NULL, &(Error){0})
               ? kept
               : arena_string(arena, "");
}

static void list_sources(Arena *arena, Pack *pack, const char *const *folders) {
    int count = 0;
    for (; *folders; folders++)
        *ARENA_PUSH(arena, pack->sources, count) = *folders;
    const char *start = arena_format(arena, "%s\t", pack->lessons);
    for (char *rest = allowed_links(arena, pack), *line; (line = strsep(&rest, "\n"));)
        if (text_starts(line, start) && !file_is_folder(line + strlen(start)))
            *ARENA_PUSH(arena, pack->sources, count) = line + strlen(start);
    *ARENA_PUSH(arena, pack->sources, count) = NULL;
}

bool pack_allow_link(const Pack *pack, const char *real_path, Error *error) {
    if (strpbrk(real_path, "\t\n") || strpbrk(pack->lessons, "\t\n"))
        return FAIL_AT(error, ERROR_INPUT, real_path, 0, "a path with a tab or a line break in it cannot be linked");
    Arena arena = {0};
    const char *lines = arena_format(&arena, "%s%s\t%s\n", allowed_links(&arena, pack), pack->lessons, real_path);
    bool ok = file_keep(links_path(&arena, pack), lines, strlen(lines), error);
    arena_free(&arena);
    return ok;
}

bool pack_open(Arena *arena, const char *folder, Pack *pack, Error *error) {
    folder = folder ? folder : path_home();
    if (!file_is_folder(folder))
        return FAIL_AT(error, ERROR_INPUT, folder, 0, "there is no such folder of lessons");
    *pack = (Pack){.root = resolved(arena, folder), .scope = ""};
    const char *below = arena_format(arena, "%s/lessons", pack->root);
    pack->lessons = file_is_folder(below) ? resolved(arena, below) : pack->root;
    pack->is_course = text_is(pack->lessons, resolved(arena, arena_format(arena, "%s/lessons", path_home())));
    if (!pack->is_course && !path_is_inside(pack->lessons, pack->root))
        return FAIL_AT(error, ERROR_INPUT, below, 0, "this link leads out of the pack's folder");
    const char *top = text_is(file_name(pack->root), "lessons") && pack->lessons == pack->root
                          ? file_parent(arena, pack->root)
                          : pack->root,
               *own_kernels = arena_format(arena, "%s/kernels", top),
               *course_kernels = resolved(arena, arena_format(arena, "%s/kernels", path_home()));
    pack->top = top;
    pack->name = plain_name(arena, file_name(top));
    if (!pack->is_course)
        pack->scope = arena_format(arena, PACKS_FOLDER "/%s-%.*s/", pack->name, (int)PACK_MARK_DIGITS,
                                   hash_lasting_mark(pack->lessons).text);
    list_sources(arena, pack,
                 (const char *[]){pack->is_course ? course_kernels : own_kernels, pack->root, course_kernels, NULL});
    pack->is_trusted = pack->is_course || is_remembered(arena, pack);
    return true;
}

bool pack_trust(Pack *pack, Error *error) {
    Arena arena = {0};
    const char *line = arena_format(&arena, "%s\n", pack->lessons);
    bool ok = pack->is_trusted || file_keep(trust_path(&arena, pack), line, strlen(line), error);
    pack->is_trusted = true;
    arena_free(&arena);
    return ok;
}

const char *pack_option(Arena *arena, const char *folder) {
    Text word = {0};
    bool plain = true;
    for (const char *at = folder; *at; at++) {
        plain &= !isascii(*at) || isalnum(*at) || strchr("/._-", *at);
        text_format(&word, *at == '\'' ? "'\\'%c" : "%c", *at);
    }
    const char *kept = arena_format(arena, plain ? "--lessons %s" : "--lessons '%s'", text_string(&word));
    text_free(&word);
    return kept;
}
