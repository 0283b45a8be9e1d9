#include "grade/roster.h"

#include "base/file.h"
#include "grade/handin.h"
#include "grade/unpack.h"

#include <errno.h>
#include <regex.h>
#include <stdlib.h>
#include <utf8proc.h>

enum { MOST_STUDENTS = 5000 };

// Each has the name, the id and the file's own name as its groups 1, 2 and 4.
static const char MOODLE[] = "^(.+)_([0-9]+)_assignsubmission_(file|onlinetext|comments)_?(.*)$",
                  CANVAS[] = "^([^_]+(_LATE)?)_([0-9]+)_[0-9]+_(.+)$";

static bool is_utf8(const char *name, size_t length) {
    return utf8proc_decompose((const utf8proc_uint8_t *)name, (utf8proc_ssize_t)length, NULL, 0, 0) >= 0;
}

// A zip from Windows may have its names in a code page that it does not state. Their bytes keep the students apart.
// macOS stores a letter and its accent apart, and a spreadsheet would not match that to the class's list.
static const char *plain_name(Arena *arena, const char *name, size_t length) {
    Text clean = {0};
    if (is_utf8(name, length))
        text_add_clean(&clean, name, length);
    else
        for (const unsigned char *at = (const unsigned char *)name; at < (const unsigned char *)name + length; at++)
            text_format(&clean, *at >= ' ' && *at <= '~' ? "%c" : "%%%02X", *at);
    char *composed = (char *)utf8proc_NFC((const utf8proc_uint8_t *)text_string(&clean)),
         *kept = arena_string(arena, composed ? composed : text_string(&clean));
    for (char *at = kept; (at = strpbrk(at, "\t\n"));)
        *at = ' ';
    free(composed);
    text_free(&clean);
    return kept;
}

static bool matches(const char *pattern, const char *name, regmatch_t groups[5]) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED) != 0)
        return false;
    bool does = regexec(&compiled, name, 5, groups, 0) == 0;
    regfree(&compiled);
    return does;
}

// False for a file that is no student's.
static bool read_name(Arena *arena, const char *path, Student *student, Submission *submission) {
    const char *name = file_name(path);
    const bool is_folder = file_is_folder(path);
    regmatch_t groups[5];
    *submission = (Submission){path, ""};
    const bool is_moodles = matches(MOODLE, name, groups);
    if (!is_moodles && (is_folder || !matches(CANVAS, name, groups))) {
        *student = (Student){plain_name(arena, name, is_folder ? strlen(name) : archive_stem_length(name)), .id = ""};
        return is_folder || is_archive(name);
    }
    const regmatch_t id = groups[is_moodles ? 2 : 3];
    const regoff_t end = !is_moodles && groups[2].rm_so >= 0 ? groups[2].rm_so : groups[1].rm_eo;
    *student = (Student){plain_name(arena, name, (size_t)end),
                         .id = arena_copy(arena, name + id.rm_so, (size_t)(id.rm_eo - id.rm_so))};
    submission->name = name + groups[4].rm_so;
    submission->name = text_word_index(". ..", submission->name) >= 0 ? "" : submission->name;
    return true;
}

static int compare_students(const void *first, const void *second) {
    const Student *a = first, *b = second;
    return strcmp(a->name, b->name) ? strverscmp(a->name, b->name) : strverscmp(a->id, b->id);
}

static void add(Arena *arena, Roster *roster, const char *path) {
    Student found, *student = roster->students;
    Submission submission;
    if (!read_name(arena, path, &found, &submission)) {
        *ARENA_PUSH(arena, roster->strays, roster->stray_count) = file_name(path);
        return;
    }
    roster->has_other_encoding |= !is_utf8(file_name(path), strlen(file_name(path)));
    while (student < roster->students + roster->count && compare_students(student, &found))
        student++;
    if (student == roster->students + roster->count)
        *(student = ARENA_PUSH(arena, roster->students, roster->count)) = found;
    *ARENA_PUSH(arena, student->submissions, student->count) = submission;
}

static void tell_namesakes_apart(Arena *arena, Roster *roster) {
    for (int first = 0, end = 1; first < roster->count; first = end++) {
        while (end < roster->count && text_is(roster->students[end].name, roster->students[first].name))
            end++;
        for (Student *own = roster->students + first; end - first > 1 && own < roster->students + end; own++)
            own->name = own->id[0] ? arena_format(arena, "%s (%s)", own->name, own->id) : own->name;
    }
}

bool roster_read(Arena *arena, const char *folder, Roster *roster, Error *error) {
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, handin_is_students, alphasort);
    *roster = (Roster){0};
    if (count < 0)
        return FAIL_AT(error, ERROR_INPUT, folder, 0, "cannot be read as a folder: %s", strerror(errno));
    for (int i = 0; i < count; free(entries[i++]))
        if (roster->count <= MOST_STUDENTS)
            add(arena, roster, arena_format(arena, "%s/%s", folder, entries[i]->d_name));
    free((void *)entries);
    if (!roster->count || roster->count > MOST_STUDENTS)
        return roster->count
                   ? FAIL_AT(error, ERROR_INPUT, folder, 0, "a class may have %d students at most", MOST_STUDENTS)
                   : FAIL_AT(error, ERROR_INPUT, folder, 0,
                             "this holds no student's folder or archive. For one student's files, use "
                             "`cudalab check --all`");
    qsort(roster->students, (size_t)roster->count, sizeof(Student), compare_students);
    tell_namesakes_apart(arena, roster);
    return true;
}

Roster roster_of_one(Arena *arena, const char *path) {
    Student *student = ARENA_NEW(arena, Student, 1);
    const char *name = file_name(path);
    *student = (Student){plain_name(arena, name, archive_stem_length(name)), "", ARENA_NEW(arena, Submission, 1), 1};
    *student->submissions = (Submission){path, file_is_folder(path) || is_archive(name) ? "" : name};
    return (Roster){student, .count = 1};
}
