// A new pack, from the template in assets/pack or for a file of kernels.
#include "base/file.h"
#include "base/text.h"
#include "base/typed.h"
#include "lesson/draft.h"
#include "lesson/headers.h"
#include "lesson/pack.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 1 << 20 };

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

// The names in it that are not hidden, ending with NULL; NULL if it cannot be read.
static const char **names_in(Arena *arena, const char *folder, Error *error) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0) {
        error_fill(error, ERROR_INPUT, NULL, folder, 0, "cannot be read as a folder: %s", strerror(errno));
        return NULL;
    }
    const char **names = ARENA_NEW(arena, const char *, count + 1);
    for (int i = 0; i < count; free(entries[i++]))
        names[i] = arena_string(arena, entries[i]->d_name);
    free((void *)entries);
    return names;
}

// A pack is for others to read, so unlike the lab's own folders and files its permissions follow the umask.
static bool make_folders(Arena *arena, const char *path, Error *error) {
    const char *parent = file_parent(arena, path);
    if (file_exists(path))
        return true;
    if (!text_is(parent, path) && !make_folders(arena, parent, error))
        return false;
    int cause = mkdir(path, 0777) == 0 ? 0 : errno;
    return !cause || file_is_folder(path) ||
           FAIL_AT(error, ERROR_INPUT, path, 0, "cannot make this folder: %s", strerror(cause));
}

bool pack_write(Arena *arena, const char *folder, const char *name, const char *contents, size_t size, Error *error) {
    const char *path = arena_format(arena, "%s/%s", folder, name);
    if (!make_folders(arena, file_parent(arena, path), error))
        return false;
    FILE *file = fopen(path, "wbxe");
    bool written = file && fwrite(contents, 1, size, file) == size;
    return (file && fclose(file) == 0 && written) ||
           FAIL_AT(error, ERROR_UNAVAILABLE, path, 0, "cannot be written: %s", strerror(errno));
}

static bool copy_into(Arena *arena, const char *folder, const char *from, Error *error) {
    char *contents = NULL;
    size_t size = 0;
    return file_read(arena, from, LARGEST_FILE, &contents, &size, error) &&
           pack_write(arena, folder, file_name(from), contents, size, error);
}

// A folder that holds anything is refused even where no name clashes, since what is in it would be trusted too.
bool pack_begin(Arena *arena, const char *folder, Error *error) {
    const char **present = make_folders(arena, folder, error) ? names_in(arena, folder, error) : NULL;
    return present &&
           (!*present ||
            FAIL_AT(error, ERROR_INPUT, folder, 0,
                    "this folder already holds %s, and is left as it is. Name one that is new or empty", *present));
}

static bool finish(Arena *arena, const char *folder, Error *error) {
    Pack pack;
    return copy_into(arena, folder, arena_format(arena, "%s/assets/lesson.schema.json", path_home()), error) &&
           pack_open(arena, folder, &pack, error) && pack_trust(&pack, error);
}

bool pack_create(const char *folder, Error *error) {
    Arena arena = {0};
    const char *template = arena_format(&arena, "%s/assets/pack", path_home()),
               **files = names_in(&arena, template, error);
    bool ok = files && pack_begin(&arena, folder, error);
    for (; ok && *files; files++)
        ok = copy_into(&arena, folder, arena_format(&arena, "%s/%s", template, *files), error);
    ok = ok && finish(&arena, folder, error);
    arena_free(&arena);
    return ok;
}

// The file's name without its ending, as YAML and a shell take it unquoted. A track's file has the name "track".
static const char *id_for(Arena *arena, const char *path) {
    char *id = arena_string(arena, file_name(path)), *dot = strrchr(id, '.');
    if (dot)
        *dot = '\0';
    for (char *at = id; *at; at++)
        if (!isalnum((unsigned char)*at) && (*at != '-' || at == id))
            *at = '_';
    return !id[0] || text_is(id, "track") ? "kernels" : id;
}

// A link and no copy, so that what is tuned is the file that the user goes on editing.
static bool link_into(Arena *arena, const char *folder, const char *name, const char *target, Error *error) {
    const char *path = arena_format(arena, "%s/%s", folder, name);
    char real_path[PATH_MAX];
    Pack pack;
    if (!realpath(target, real_path))
        return FAIL_AT(error, ERROR_INPUT, target, 0, "cannot be linked to: %s", strerror(errno));
    return pack_open(arena, folder, &pack, error) && pack_allow_link(&pack, real_path, error) &&
           (symlink(real_path, path) == 0 ||
            FAIL_AT(error, ERROR_UNAVAILABLE, path, 0, "cannot be made a link: %s", strerror(errno)));
}

const char *pack_create_subject(Arena *arena, const char *folder, const char *kernels, Error *error) {
    const char *id = id_for(arena, kernels), *source = arena_format(arena, "%s.cu", id);
    char *text = NULL;
    Text yaml = {0};
    JoinedSource joined;
    if (!typed_read(arena, kernels, LARGEST_FILE, &text, error) ||
        !headers_join(arena, kernels, source, text, &joined, error))
        return NULL;
    if (!draft_subject(source, joined.text, &yaml, error)) {
        error_place(error, kernels, 0);
        return NULL;
    }
    bool ok = pack_begin(arena, folder, error) && link_into(arena, folder, source, kernels, error) &&
              pack_write(arena, folder, arena_format(arena, "%s.yaml", id), yaml.data, yaml.length, error) &&
              finish(arena, folder, error);
    text_free(&yaml);
    return ok ? id : NULL;
}
