#include "grade/handin.h"

#include "base/file.h"
#include "grade/unpack.h"
#include "learner/workspace.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { DEEPEST_FOLDER = 16, MOST_ENTRIES = 100000, MOST_FILES = 2000, MOST_NAMED = 4 };

// How well a file's name fits a lesson's id.
typedef enum { FITS_NOT, FITS_WITHOUT_NUMBER, FITS_WITHIN, FITS_NAME, FITS_ID } Fit;

// Where it lies in a student's workspace, which has a folder for each pack. Another name may be this pack's too.
typedef enum { IN_NO_PACK, IN_SOME_PACK, IN_THIS_PACK } PackMatch;

typedef struct {
    const char *name; // from the folder
    bool *fits;       // by answer: whether it is among those that the file fits best
    int fit_count;
    int rank; // of the files for one lesson, only the highest count
    bool used;
} File;

typedef struct {
    Arena *arena;
    const Catalog *catalog;
    HandIn *handin;
    const char *folder;
    File *files;
    int count, seen;
    Error *error;
} Search;

static bool ends_in(const char *name, const char *ending) {
    return strlen(name) > strlen(ending) && strcasecmp(name + strlen(name) - strlen(ending), ending) == 0;
}

// Of ".cu", or of what Notepad makes of that. 0 for any other file.
static size_t ending_length(const char *name) {
    return ends_in(name, ".cu") ? strlen(".cu") : ends_in(name, ".cu.txt") ? strlen(".cu.txt") : 0;
}

// Hidden files are an editor's or an archiver's, but a workspace itself lies under .local.
static bool is_students(const char *name, size_t length) {
    return name[0] == '.' ? length == strlen(".local") && text_starts(name, ".local") : !text_starts(name, "__MACOSX");
}

int handin_is_students(const struct dirent *entry) {
    return is_students(entry->d_name, strlen(entry->d_name));
}

// As 01-sum.cpp or 01-sum.cu.docx. A lesson's own file and a backup of the lab's are no news.
static bool may_be_misnamed(const Catalog *catalog, const char *path) {
    const char *name = file_name(path);
    size_t stem = strcspn(name, ".");
    if (!name[stem] || ends_in(name, ".yaml") || ends_in(name, ".yml") || strstr(name, ".cu.backup-"))
        return false;
    for (int i = 0; i < catalog->count; i++) {
        const char *id = file_name(catalog->entries[i].id);
        if (strlen(id) == stem && strncasecmp(id, name, stem) == 0)
            return true;
    }
    return false;
}

bool handin_may_count(const Catalog *catalog, const char *name) {
    for (const char *part = name; *part; part += strspn(part, "/")) {
        if (!is_students(part, strcspn(part, "/")))
            return false;
        part += strcspn(part, "/");
    }
    return ending_length(name) || is_archive(name) || may_be_misnamed(catalog, name);
}

static bool walk(Search *search, const char *prefix, int depth) {
    const char *folder = arena_format(search->arena, "%s/%s", search->folder, prefix);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, handin_is_students, alphasort);
    bool ok = count >= 0 || FAIL_AT(search->error, ERROR_INPUT, depth ? folder : search->folder, 0,
                                    is_archive(search->folder) ? M_("cannot be read as a folder: %s. Unpack it first")
                                                               : M_("cannot be read as a folder: %s"),
                                    strerror(errno));
    for (int i = 0; i < count; free(entries[i++])) {
        const char *name = arena_format(search->arena, "%s%s", prefix, entries[i]->d_name);
        struct stat status;
        if (ok && (++search->seen > MOST_ENTRIES || search->count > MOST_FILES || depth > DEEPEST_FOLDER))
            ok = FAIL_AT(search->error, ERROR_INPUT, search->folder, 0,
                         "this is beyond the limits of %d files, %d of them CUDA, in %d levels of folders",
                         MOST_ENTRIES, MOST_FILES, DEEPEST_FOLDER);
        if (!ok || lstat(arena_format(search->arena, "%s%s", folder, entries[i]->d_name), &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            ok = walk(search, arena_format(search->arena, "%s/", name), depth + 1);
        else if (handin_may_count(search->catalog, name))
            *ARENA_PUSH(search->arena, search->files, search->count) = (File){.name = name};
    }
    free((void *)entries);
    return ok;
}

// In small letters, with one - before, between and after the words: "-italian-01-vector-sum-".
static const char *words_of(Arena *arena, const char *name, size_t length) {
    char *words = arena_alloc(arena, length + 3), *end = words;
    *end++ = '-';
    for (const char *at = name; at < name + length; at++)
        if (!isascii(*at) || isalnum(*at))
            *end++ = (char)(isascii(*at) ? tolower(*at) : *at);
        else if (end[-1] != '-')
            *end++ = '-';
    *end = end[-1] == '-' ? '\0' : '-';
    return words;
}

// Without its ending, and without the "(2)" that a browser adds to a second download, which may well be the later one.
static size_t stem_length(const char *name) {
    size_t length = strlen(name) - ending_length(name);
    const char *bracket = strrchr(name, '(');
    bool is_copy =
        bracket && name[length - 1] == ')' && bracket + 1 + strspn(bracket + 1, "0123456789") == name + length - 1;
    return is_copy ? (size_t)(bracket - name) : length;
}

static Fit fit_of(Arena *arena, const char *file, const char *id) {
    const char *path = words_of(arena, file, stem_length(file)), *whole = words_of(arena, id, strlen(id)),
               *name = words_of(arena, file_name(file), stem_length(file_name(file))),
               *stem = words_of(arena, file_name(id), strlen(file_name(id)));
    bool same = text_is(name, stem), has_track = strchr(id, '/');
    if (has_track && text_ends(path, whole) && (same || text_ends(name, whole)))
        return FITS_ID;
    if (same)
        return FITS_NAME;
    if (strlen(stem) > 1 && strstr(name, stem))
        return FITS_WITHIN;
    return text_is(name, stem + 1 + strspn(stem + 1, "0123456789")) ? FITS_WITHOUT_NUMBER : FITS_NOT;
}

// The mark of a pack's folder follows from where the student keeps the pack, so only its name can be compared.
static PackMatch place_of(Arena *arena, const Pack *pack, const char *file) {
    PackMatch place = IN_NO_PACK;
    for (char *rest = arena_string(arena, file), *before = "", *part; (part = strsep(&rest, "/")) && rest;
         before = part) {
        char *mark = strrchr(part, '-');
        if (!text_is(before, PACKS_FOLDER) || !mark || strspn(mark + 1, "0123456789abcdef") != PACK_MARK_DIGITS)
            continue;
        *mark = '\0';
        place = text_is(part, pack->name) ? IN_THIS_PACK : IN_SOME_PACK;
    }
    return place;
}

// Of two lessons that fit alike the longer name wins, as 01-hello-threads over 01-hello.
static void assign(const Search *search, File *file) {
    const Catalog *catalog = search->catalog;
    const HandIn *handin = search->handin;
    file->fits = ARENA_NEW(search->arena, bool, handin->count);
    Arena arena = {0};
    PackMatch place = place_of(&arena, &catalog->pack, file->name);
    bool may_count = ending_length(file->name) && (place == IN_NO_PACK || !catalog->pack.is_course);
    Fit best = FITS_NOT;
    size_t longest = 0;
    for (int i = 0; may_count && i < handin->count; i++) {
        const char *id = handin->answers[i].id;
        Fit fit = fit_of(&arena, file->name, id);
        size_t length = fit == FITS_WITHIN ? strlen(file_name(id)) : 0;
        if (!fit || fit < best || (fit == best && length < longest))
            continue;
        if (fit != best || length != longest) {
            memset(file->fits, 0, (size_t)handin->count * sizeof(bool));
            file->fit_count = 0;
        }
        file->fits[i] = true;
        file->fit_count++;
        best = fit;
        longest = length;
    }
    file->rank = 4 * (place == IN_THIS_PACK) + 2 * (best >= FITS_NAME) + (file->fit_count == 1);
    arena_free(&arena);
}

static const char *path_of(const Search *search, const File *file) {
    return arena_format(search->arena, "%s/%s", search->folder, file->name);
}

static bool same_answer(const Search *search, const File *first, const File *second) {
    Arena arena = {0};
    SourceFile a, b;
    bool same = workspace_read(&arena, path_of(search, first), &a, &(Error){0}) &&
                workspace_read(&arena, path_of(search, second), &b, &(Error){0}) && text_is(a.text, b.text);
    arena_free(&arena);
    return same;
}

static const char *unclear_lesson(Arena *arena, const HandIn *handin, const File *file) {
    const char *ids = NULL;
    for (int i = 0; i < handin->count; i++)
        if (file->fits[i])
            // TRANSLATORS: the ids of lessons, within "%s may be for %s."
            ids = ids ? arena_format(arena, M_("%s or for %s"), ids, handin->answers[i].id) : handin->answers[i].id;
    return arena_format(arena, M_("%s may be for %s. Name it after the lesson's whole id."), file->name,
                        ids ? ids : "");
}

// Students hand in their copy of a pack too. Its sources count only once they have been changed or renamed.
static bool is_the_lessons(const Search *search, const Lesson *lesson, const File *file) {
    const SourceFile *sources[MOST_SOURCES + 1];
    lesson_sources(lesson, sources);
    Arena arena = {0};
    SourceFile handed;
    bool same = false;
    for (int i = 0; sources[i] && !same; i++)
        same = text_is(file_name(sources[i]->name), file_name(file->name)) &&
               workspace_read(&arena, path_of(search, file), &handed, &(Error){0}) &&
               text_is(handed.text, sources[i]->text);
    arena_free(&arena);
    return same;
}

static void choose(const Search *search, int index) {
    HandedAnswer *answer = &search->handin->answers[index];
    File *end = search->files + search->count, *first = NULL;
    const Lesson *known = answer->entry->lesson;
    for (File *file = search->files; file < end; file++) {
        file->fits[index] = file->fits[index] && !(known && is_the_lessons(search, known, file));
        if (file->fits[index] && (!first || file->rank > first->rank))
            first = file;
    }
    if (!first)
        return;
    first->used = true;
    if (first->fit_count > 1) {
        answer->ambiguity = unclear_lesson(search->arena, search->handin, first);
        return;
    }
    const char *names = first->name;
    int count = 1;
    for (File *file = first + 1; file < end; file++) {
        if (!file->fits[index] || file->rank != first->rank)
            continue;
        file->used = true;
        if (!same_answer(search, first, file) && ++count <= MOST_NAMED)
            names = arena_format(search->arena, "%s, %s", names, file->name);
    }
    if (count == 1)
        answer->path = path_of(search, first);
    else
        answer->ambiguity = arena_format(
            search->arena,
            MP_("%d file may be the answer: %s. Keep one, and grade each student's folder by itself.",
                "%d files may be the answer, and they differ: %s. Keep one, and grade each student's folder by itself.",
                count),
            count, count > MOST_NAMED ? arena_format(search->arena, M_("%s and more"), names) : names);
}

HandIn handin_list(Arena *arena, const Catalog *catalog) {
    HandIn handin = {0};
    for (const CatalogEntry *entry = catalog->entries; entry < catalog->entries + catalog->count; entry++) {
        for (int i = 0; i < (entry->lesson ? entry->lesson->exercise_count : 1); i++) {
            const Exercise *exercise = entry->lesson ? &entry->lesson->exercises[i] : NULL;
            *ARENA_PUSH(arena, handin.answers, handin.count) =
                (HandedAnswer){.entry = entry, .exercise = exercise, .id = exercise ? exercise->id : entry->id};
        }
    }
    return handin;
}

bool handin_search(Arena *arena, const Catalog *catalog, const char *folder, HandIn *handin, Error *error) {
    *handin = handin_list(arena, catalog);
    Search search = {.arena = arena, .catalog = catalog, .handin = handin, .folder = folder, .error = error};
    if (!walk(&search, "", 0))
        return false;
    for (int i = 0; i < search.count; i++)
        assign(&search, &search.files[i]);
    for (int i = 0; search.count && i < handin->count; i++)
        choose(&search, i);
    for (int i = 0; i < search.count; i++)
        if (!search.files[i].used)
            *ARENA_PUSH(arena, handin->unused, handin->unused_count) = search.files[i].name;
    return true;
}
