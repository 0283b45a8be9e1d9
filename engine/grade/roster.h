// The students in a folder, as a teacher, Moodle or Canvas has named its entries. docs/reference/grading.md has the
// rules.
#pragma once
#include "base/arena.h"

typedef struct {
    const char *path;
    const char *name; // that it has among the student's files; "" for a folder or an archive that is all of them
} Submission;

typedef struct {
    const char *name, *id; // the second from Moodle or Canvas, or else ""
    Submission *submissions;
    int count;
} Student;

typedef struct {
    Student *students;   // in the order of their names, of which no two are the same
    const char **strays; // files that are no student's
    int count, stray_count;
    bool has_other_encoding; // than UTF-8 in some name, which then has its bytes as %XX
} Roster;

bool roster_read(Arena *arena, const char *folder, Roster *roster, Error *error);
Roster roster_of_one(Arena *arena, const char *path);
