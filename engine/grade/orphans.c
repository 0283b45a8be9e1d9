#include "base/file.h"
#include "grade/verify.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { DEEPEST_FOLDER = 8 };

static bool is_file(const SourceFile *source, const struct stat *file) {
    struct stat status;
    return stat(source->path, &status) == 0 && status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

static bool is_named(const Catalog *catalog, const struct stat *file) {
    for (int i = 0; i < catalog->count; i++) {
        const Lesson *lesson = catalog->entries[i].lesson;
        if (!lesson) // there is no telling what a broken lesson names
            return true;
        const SourceFile *sources[MOST_SOURCES + 1];
        lesson_sources(lesson, sources);
        for (int k = 0; sources[k]; k++)
            if (is_file(sources[k], file))
                return true;
    }
    return false;
}

static void search(const Catalog *catalog, const char *folder, int depth, Verified *verified) {
    Arena arena = {0};
    struct dirent **entries = NULL;
    for (int i = 0, count = scandir(folder, &entries, NULL, alphasort); i < count; free(entries[i++])) {
        const char *path = arena_format(&arena, "%s/%s", folder, entries[i]->d_name);
        struct stat status;
        if (entries[i]->d_name[0] == '.' || lstat(path, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode) && depth < DEEPEST_FOLDER) {
            search(catalog, path, depth + 1, verified);
        } else if (S_ISREG(status.st_mode) && text_ends(path, ".cu") && !is_named(catalog, &status)) {
            verified_complain(verified, ERROR_RUN, path, 0, M_("no lesson names this file"));
        }
    }
    free((void *)entries);
    arena_free(&arena);
}

void verify_no_orphans(const Catalog *catalog, Verified *verified) {
    const Pack *pack = &catalog->pack;
    search(catalog, pack->lessons, 0, verified);
    if (!path_is_inside(pack->sources[0], pack->lessons) && path_is_inside(pack->sources[0], pack->sources[0]))
        search(catalog, pack->sources[0], 0, verified);
}
