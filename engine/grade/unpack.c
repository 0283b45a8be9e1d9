#include "grade/unpack.h"

#include "base/file.h"
#include "grade/handin.h"
#include "learner/workspace.h"

#include <archive.h>
#include <archive_entry.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEEPEST_FOLDER = 16, DEEPEST_ARCHIVE = 3, BLOCK_BYTES = 64 << 10 };

size_t archive_stem_length(const char *name) {
    static const char *const endings[] = {".zip", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst",
                                          ".tgz", ".tar",    ".7z",      ".rar"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (strlen(name) > strlen(endings[i]) && !strcasecmp(name + strlen(name) - strlen(endings[i]), endings[i]))
            return strlen(name) - strlen(endings[i]);
    return strlen(name);
}

bool is_archive(const char *name) {
    return archive_stem_length(name) < strlen(name);
}

static bool spend(Unpacking *unpacking, const char *shown, int64_t entries, int64_t bytes, Error *error) {
    unpacking->entries += entries;
    unpacking->bytes += bytes > unpacking->most_bytes ? unpacking->most_bytes + 1 : bytes;
    return (unpacking->entries <= unpacking->most_entries && unpacking->bytes <= unpacking->most_bytes) ||
           FAIL_AT(error, ERROR_INPUT, shown, 0, "this is beyond the limits of %s files and %s",
                   label_count((uint64_t)unpacking->most_entries).text,
                   label_bytes((double)unpacking->most_bytes).text);
}

// A second file of the same name may be another answer, so it gets a name like a second download's.
static bool put(Arena *arena, const char *path, const Text *contents, Error *error) {
    const char *dot = strchr(file_name(path), '.'), *own = path;
    for (int copy = 2; file_exists(own); copy++)
        own = arena_format(arena, "%.*s (%d)%s", (int)(dot ? dot - path : (long)strlen(path)), path, copy,
                           dot ? dot : "");
    return file_write(own, text_string(contents), contents->length, error);
}

// Windows writes \ between folders. NULL for a name that leads out of the folder.
static const char *confined_name(Arena *arena, const char *stored) {
    const char *name = "";
    int depth = 0;
    for (char *rest = arena_string(arena, stored), *part; (part = strsep(&rest, "/\\"));) {
        if (text_is(part, "..") || strlen(part) > NAME_MAX - 16 || depth > DEEPEST_FOLDER)
            return NULL;
        if (part[0] && !text_is(part, "."))
            name = arena_format(arena, "%s%s%s", name, depth++ ? "/" : "", part);
    }
    return name;
}

static bool refuse_archive(struct archive *archive, const char *shown, Error *error) {
    const char *cause = archive_error_string(archive);
    return FAIL_AT(error, ERROR_INPUT, shown, 0, "this archive cannot be read: %s",
                   cause ? cause : M_("it is damaged"));
}

// Reads all of the entry, so that the limit counts what it really holds, and keeps the first `most` bytes.
static bool read_entry(Unpacking *unpacking, struct archive *archive, const char *shown, size_t most, Text *contents,
                       Error *error) {
    char block[BLOCK_BYTES];
    for (la_ssize_t got; (got = archive_read_data(archive, block, sizeof block));) {
        if (got < 0)
            return refuse_archive(archive, shown, error);
        if (!spend(unpacking, shown, 0, got, error))
            return false;
        if (contents->length < most)
            text_append(contents, block, (size_t)got);
    }
    return true;
}

static bool unpack_archive(Unpacking *unpacking, const Text *bytes, const char *shown, const char *to, int depth,
                           Error *error);

// A student who has handed in no answer is still one of the class. A student's entry is at the top of an export, or one
// folder down, so two levels of names are enough.
static void keep_name(Arena *arena, const char *to, const char *name, bool is_file) {
    const char *second = strchr(name, '/'), *third = second ? strchr(second + 1, '/') : NULL,
               *path = arena_format(arena, "%s/%.*s", to, (int)(third ? (size_t)(third - name) : strlen(name)), name);
    if (third || !is_file)
        file_make_folders(path, &(Error){0});
    else
        file_write(path, "", 0, &(Error){0});
}

static bool unpack_entry(Unpacking *unpacking, struct archive *archive, struct archive_entry *entry, const char *shown,
                         const char *to, int depth, Error *error) {
    Arena arena = {0};
    Text contents = {0};
    const char *stored = archive_entry_pathname(entry), *name = stored ? confined_name(&arena, stored) : "",
               *path = arena_format(&arena, "%s/%s", to, name ? name : "");
    const bool is_file = archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry),
               is_wanted = name && name[0] && handin_may_count(unpacking->catalog, name);
    bool ok = spend(unpacking, shown, 1, 0, error) && (stored || refuse_archive(archive, shown, error)) &&
              (name || FAIL_AT(error, ERROR_INPUT, shown, 0,
                               "the name \"%.80s\" leads out of the archive, or is too long", stored)) &&
              (!is_wanted || is_file || archive_entry_filetype(entry) == AE_IFDIR ||
               FAIL_AT(error, ERROR_INPUT, shown, 0, "%.80s is a link, and not the file itself", name)) &&
              read_entry(unpacking, archive, shown,
                         !is_wanted         ? 0
                         : is_archive(name) ? SIZE_MAX
                                            : LARGEST_ANSWER + 1,
                         &contents, error);
    if (ok && is_wanted && is_file)
        ok = is_archive(name) && !unpacking->keeps_archives
                 ? unpack_archive(unpacking, &contents, arena_format(&arena, "%s/%s", shown, name), path, depth + 1,
                                  error)
                 : put(&arena, path, &contents, error);
    else if (ok && unpacking->keeps_archives && (is_file || archive_entry_filetype(entry) == AE_IFDIR))
        keep_name(&arena, to, name, is_file);
    text_free(&contents);
    arena_free(&arena);
    return ok;
}

// With no `bytes`, `shown` is the archive's path.
static bool unpack_archive(Unpacking *unpacking, const Text *bytes, const char *shown, const char *to, int depth,
                           Error *error) {
    if (depth >= DEEPEST_ARCHIVE)
        return FAIL_AT(error, ERROR_INPUT, shown, 0, "archives may lie within each other only %d deep",
                       DEEPEST_ARCHIVE);
    struct archive *archive = must(archive_read_new());
    struct archive_entry *entry = NULL;
    for (int (*const *support)(struct archive *) =
             (int (*const[])(struct archive *)){archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                                                archive_read_support_filter_xz, archive_read_support_filter_zstd,
                                                archive_read_support_format_zip, archive_read_support_format_tar,
                                                archive_read_support_format_7zip, archive_read_support_format_rar,
                                                archive_read_support_format_rar5, NULL};
         *support; support++)
        (*support)(archive);
    int status = bytes ? archive_read_open_memory(archive, text_string(bytes), bytes->length)
                       : archive_read_open_filename(archive, shown, BLOCK_BYTES);
    bool ok = true;
    while (ok && status >= ARCHIVE_WARN && (status = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF)
        ok = status < ARCHIVE_WARN || unpack_entry(unpacking, archive, entry, shown, to, depth, error);
    ok = ok && (status == ARCHIVE_EOF || refuse_archive(archive, shown, error));
    archive_read_free(archive);
    return ok;
}

static bool copy_file(Arena *arena, const char *from, const char *to, Error *error) {
    Text contents = {0};
    char block[BLOCK_BYTES];
    FILE *file = fopen(from, "rbe");
    for (size_t got = 1; file && got && contents.length <= LARGEST_ANSWER; text_append(&contents, block, got))
        got = fread(block, 1, sizeof block, file);
    bool ok = (file && !ferror(file)) || FAIL_AT(error, ERROR_INPUT, from, 0, "cannot be read: %s", strerror(errno));
    ok = ok && put(arena, to, &contents, error);
    if (file)
        fclose(file);
    text_free(&contents);
    return ok;
}

static bool unpack_path(Unpacking *unpacking, const char *from, const char *to, const char *top, int depth,
                        Error *error);

// One bad file does not keep the others out. The first failure is the one that is told.
static bool unpack_folder(Unpacking *unpacking, const char *from, const char *to, const char *top, int depth,
                          Error *error) {
    struct dirent **entries = NULL;
    Arena arena = {0};
    const int count = scandir(from, &entries, handin_is_students, alphasort);
    bool ok = (count >= 0 || FAIL_AT(error, ERROR_INPUT, from, 0, "cannot be read as a folder: %s", strerror(errno))) &&
              (depth <= DEEPEST_FOLDER ||
               FAIL_AT(error, ERROR_INPUT, from, 0, "folders may be only %d deep", DEEPEST_FOLDER)) &&
              spend(unpacking, from, count, 0, error);
    const bool enters = ok;
    for (int i = 0; i < count; free(entries[i++]))
        if (enters)
            ok &= unpack_path(unpacking, arena_format(&arena, "%s/%s", from, entries[i]->d_name),
                              arena_format(&arena, "%s/%s", to, entries[i]->d_name), top, depth + 1,
                              ok ? error : &(Error){0});
    free((void *)entries);
    arena_free(&arena);
    return ok;
}

// A link would lead to the teacher's files, such as the solution, or to another student's.
static bool unpack_path(Unpacking *unpacking, const char *from, const char *to, const char *top, int depth,
                        Error *error) {
    struct stat status;
    if (lstat(from, &status) != 0)
        return FAIL_AT(error, ERROR_INPUT, from, 0, "cannot be read: %s", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return unpack_folder(unpacking, from, to, top, depth, error);
    if (depth && !handin_may_count(unpacking->catalog, file_name(from)))
        return true;
    if (S_ISLNK(status.st_mode) && !(depth && path_is_inside(from, top) && stat(from, &status) == 0))
        return FAIL_AT(error, ERROR_INPUT, from, 0, "this is a link to no file of the folder that was handed in");
    if (!S_ISREG(status.st_mode))
        return FAIL_AT(error, ERROR_INPUT, from, 0, "this is no plain file");
    Arena arena = {0};
    bool ok =
        is_archive(from) ? unpack_archive(unpacking, NULL, from, to, 0, error) : copy_file(&arena, from, to, error);
    arena_free(&arena);
    return ok;
}

bool unpack(Unpacking *unpacking, const char *from, const char *to, Error *error) {
    char top[PATH_MAX] = "";
    return unpack_path(unpacking, from, to, realpath(from, top) ? top : from, 0, error);
}
