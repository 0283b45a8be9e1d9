// A new pack, from the template in assets/pack.
#include "base/file.h"
#include "base/text.h"
#include "lesson/pack.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { LARGEST_TEMPLATE = 1 << 20 };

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

static bool copy_into(Arena *arena, const char *folder, const char *from, Error *error) {
    const char *path = arena_format(arena, "%s/%s", folder, file_name(from));
    char *contents = NULL;
    size_t size = 0;
    if (!file_read(arena, from, LARGEST_TEMPLATE, &contents, &size, error))
        return false;
    FILE *file = fopen(path, "wbxe");
    bool written = file && fwrite(contents, 1, size, file) == size;
    return (file && fclose(file) == 0 && written) ||
           FAIL_AT(error, ERROR_UNAVAILABLE, path, 0, "cannot be written: %s", strerror(errno));
}

// A folder that holds anything is refused even where no name clashes, since what is in it would be trusted too.
static bool create(Arena *arena, const char *folder, Error *error) {
    const char *template = arena_format(arena, "%s/assets/pack", path_home()),
               **files = names_in(arena, template, error);
    if (!files)
        return false;
    if (!make_folders(arena, folder, error))
        return false;
    const char **present = names_in(arena, folder, error);
    if (!present)
        return false;
    if (*present)
        return FAIL_AT(error, ERROR_INPUT, folder, 0,
                       "this folder already holds %s, and is left as it is. Name one that is new or empty", *present);
    for (; *files; files++)
        if (!copy_into(arena, folder, arena_format(arena, "%s/%s", template, *files), error))
            return false;
    Pack pack;
    return copy_into(arena, folder, arena_format(arena, "%s/assets/lesson.schema.json", path_home()), error) &&
           pack_open(arena, folder, &pack, error) && pack_trust(&pack, error);
}

bool pack_create(const char *folder, Error *error) {
    Arena arena = {0};
    bool ok = create(&arena, folder, error);
    arena_free(&arena);
    return ok;
}
