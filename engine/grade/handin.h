// Finds the answers in a folder that a student has handed in. docs/reference/grading.md has the rules.
#pragma once
#include "lesson/catalog.h"

#include <dirent.h>

typedef struct {
    const CatalogEntry *entry;
    const Exercise *exercise; // NULL if the lesson is broken
    const char *id;
    const char *path;      // NULL if there is no one answer
    const char *ambiguity; // why not, where there are files that might be it; else NULL
} HandedAnswer;

typedef struct {
    HandedAnswer *answers; // one for each exercise of the catalog, and for each broken lesson
    const char **unused;   // CUDA files and archives that are no answer, named from the folder
    int count, unused_count;
} HandIn;

HandIn handin_list(Arena *arena, const Catalog *catalog); // with no files yet
bool handin_search(Arena *arena, const Catalog *catalog, const char *folder, HandIn *handin, Error *error);

int handin_is_students(const struct dirent *entry);              // for scandir: it is not an editor's or an archiver's
bool handin_may_count(const Catalog *catalog, const char *name); // as an answer, or as a file to tell the teacher of
