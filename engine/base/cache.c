#include "base/cache.h"

#include "base/file.h"
#include "base/hash.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

enum { LARGEST_ENTRY = 1 << 30, BYTES_OF_FOLDER = 1 << 20 }; // a folder holds a source

// Another process may be about to read what it has just made or found.
enum { SAFE_SECONDS = 3600 };

typedef struct {
    const char *path;
    time_t used;
    uint64_t size;
} Entry;

bool cache_write(const char *path, const char *contents, size_t size, Error *error) {
    Hash sum = hash_bytes(HASH_START, contents, size);
    Text entry = {0};
    text_append(&entry, contents, size);
    text_append(&entry, (const char *)&sum, sizeof sum);
    bool ok = file_write(path, entry.data, entry.length, error);
    text_free(&entry);
    return ok;
}

bool cache_read(Arena *arena, const char *path, char **contents, size_t *size) {
    if (!file_read(arena, path, LARGEST_ENTRY, contents, size, &(Error){0}) || *size < sizeof(Hash))
        return false;
    *size -= sizeof(Hash);
    Hash sum = hash_bytes(HASH_START, *contents, *size);
    bool whole = memcmp(*contents + *size, &sum, sizeof sum) == 0;
    (*contents)[*size] = '\0';
    return whole;
}

static int latest_first(const void *a, const void *b) {
    time_t first = ((const Entry *)a)->used, second = ((const Entry *)b)->used;
    return (first < second) - (first > second);
}

// Where the file system keeps no times of access, the oldest go first. That costs no more than a compilation.
void cache_trim(const char *name, uint64_t limit) {
    Arena arena = {0};
    Entry *entries = NULL;
    int count = 0;
    const char *folder = path_cache(&arena, name);
    DIR *listing = opendir(folder);
    for (const struct dirent *item; listing && (item = readdir(listing));) {
        const char *path = arena_format(&arena, "%s/%s", folder, item->d_name);
        struct stat status;
        if (item->d_name[0] != '.' && lstat(path, &status) == 0)
            *ARENA_PUSH(&arena, entries, count) =
                (Entry){path, status.st_atime > status.st_mtime ? status.st_atime : status.st_mtime,
                        S_ISDIR(status.st_mode) ? BYTES_OF_FOLDER : (uint64_t)status.st_size};
    }
    if (listing)
        closedir(listing);
    if (count)
        qsort(entries, (size_t)count, sizeof *entries, latest_first);
    uint64_t total = 0;
    for (int i = 0; i < count; i++)
        if ((total += entries[i].size) > limit && time(NULL) - entries[i].used > SAFE_SECONDS)
            file_remove_tree(entries[i].path);
    arena_free(&arena);
}
