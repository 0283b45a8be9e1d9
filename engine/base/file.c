#include "base/file.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(Arena *arena, const char *path, size_t limit, char **contents, size_t *size, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return FAIL_AT(error, ERROR_INPUT, path, 0, "this is not an ordinary file");
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL_AT(error, ERROR_INPUT, path, 0, "cannot be read: %s", strerror(errno));
    Text text = {0};
    char chunk[16384];
    for (size_t got; text.length <= limit && (got = fread(chunk, 1, sizeof chunk, file)) > 0;)
        text_append(&text, chunk, got);
    bool ok = !ferror(file) || FAIL_AT(error, ERROR_INPUT, path, 0, "cannot be read: %s", strerror(errno));
    fclose(file);
    if (ok && text.length > limit)
        ok = FAIL_AT(error, ERROR_INPUT, path, 0, "the file is larger than the limit of %s",
                     label_bytes((double)limit).text);
    if (ok)
        *contents = arena_copy(arena, text_string(&text), text.length);
    if (size)
        *size = text.length;
    text_free(&text);
    return ok;
}

bool file_make_folders(const char *path, Error *error) {
    if (file_is_folder(path))
        return true;
    Arena arena = {0};
    const char *parent = file_parent(&arena, path);
    bool ok = text_is(parent, path) || file_make_folders(parent, error);
    int cause = ok && mkdir(path, 0700) != 0 ? errno : 0;
    if (cause && !file_is_folder(path))
        ok = FAIL_AT(error, ERROR_UNAVAILABLE, path, 0, "cannot make this folder: %s", strerror(cause));
    arena_free(&arena);
    return ok;
}

char *file_make_temporary(Arena *arena, const char *prefix, Error *error) {
    const char *usual = getenv("TMPDIR");
    char *folder = prefix ? arena_format(arena, "%s-XXXXXX", prefix)
                          : arena_format(arena, "%s/cudalab-XXXXXX", usual ? usual : "/tmp");
    if (mkdtemp(folder))
        return folder;
    error_fill(error, ERROR_UNAVAILABLE, NULL, folder, 0, "cannot make this folder: %s", strerror(errno));
    return NULL;
}

static bool write_and_rename(char *temporary, const char *path, const void *contents, size_t size, bool lasting) {
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    FILE *file = must(fdopen(descriptor, "wb"));
    bool ok = fwrite(contents, 1, size, file) == size && (!lasting || (fflush(file) == 0 && fsync(descriptor) == 0));
    ok = fclose(file) == 0 && ok && rename(temporary, path) == 0;
    int cause = errno;
    if (!ok)
        unlink(temporary);
    errno = cause;
    return ok;
}

static bool replace(const char *path, const void *contents, size_t size, bool lasting, Error *error) {
    Arena arena = {0};
    bool ok = file_make_folders(file_parent(&arena, path), error);
    if (ok && !write_and_rename(arena_format(&arena, "%s.XXXXXX", path), path, contents, size, lasting))
        ok = FAIL_AT(error, ERROR_UNAVAILABLE, path, 0, "cannot be written: %s", strerror(errno));
    arena_free(&arena);
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void file_remove_tree(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

bool file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *file_parent(Arena *arena, const char *path) {
    return arena_string(arena, dirname(arena_string(arena, path)));
}

char *file_pattern(Arena *arena, const char *folder, const char *pattern) {
    Text whole = {0};
    for (; *folder; folder++)
        text_format(&whole, "%s%c", strchr("*?[{\\", *folder) ? "\\" : "", *folder);
    char *joined = arena_format(arena, "%s/%s", text_string(&whole), pattern);
    text_free(&whole);
    return joined;
}

char *file_match(Arena *arena, const char *folder, const char *pattern) {
    glob_t found;
    char *path = glob(file_pattern(arena, folder, pattern), 0, NULL, &found) == 0
                     ? arena_string(arena, found.gl_pathv[0])
                     : NULL;
    globfree(&found);
    return path;
}

const char *path_self(void) {
    static char path[PATH_MAX];
    if (!path[0] && !realpath("/proc/self/exe", path))
        strcpy(path, "cudalab");
    return path;
}

const char *path_home(void) {
    static char home[PATH_MAX];
    if (home[0])
        return home;
    Arena arena = {0};
    const char *folder = file_parent(&arena, path_self());
    while (strlen(folder) > 1 && !file_is_folder(arena_format(&arena, "%s/assets/profiles", folder)))
        folder = file_parent(&arena, folder);
    snprintf(home, sizeof home, "%s", folder);
    arena_free(&arena);
    return home;
}

bool file_write(const char *path, const void *contents, size_t size, Error *error) {
    return replace(path, contents, size, false, error);
}

bool file_keep(const char *path, const void *contents, size_t size, Error *error) {
    return replace(path, contents, size, true, error);
}

char *file_free_name(Arena *arena, const char *stem) {
    for (int number = 1;; number++) {
        char *path = arena_format(arena, "%s-%d", stem, number);
        if (!file_exists(path))
            return path;
    }
}

static char *xdg_path(Arena *arena, const char *variable, const char *under_home, const char *name) {
    const char *base = getenv(variable), *home = getenv("HOME");
    if (base && base[0] == '/')
        return arena_format(arena, "%s/cudalab/%s", base, name);
    return arena_format(arena, "%s/%s/cudalab/%s", home ? home : "", under_home, name);
}

char *path_cache(Arena *arena, const char *name) {
    return xdg_path(arena, "XDG_CACHE_HOME", ".cache", name);
}

char *path_cache_or(Arena *arena, const char *folder, const char *name) {
    return folder ? arena_format(arena, "%s/%s", folder, name) : path_cache(arena, name);
}

char *path_config(Arena *arena, const char *name) {
    return xdg_path(arena, "XDG_CONFIG_HOME", ".config", name);
}

char *path_state(Arena *arena, const char *name) {
    return xdg_path(arena, "XDG_STATE_HOME", ".local/state", name);
}

char *path_data(Arena *arena, const char *name) {
    return xdg_path(arena, "XDG_DATA_HOME", ".local/share", name);
}

bool file_is_of_cub_or_thrust(const char *path) {
    return strstr(path, "/cub/") || strstr(path, "/thrust/");
}
