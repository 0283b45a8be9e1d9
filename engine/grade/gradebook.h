// The marks of a class: students by exercises. docs/reference/grading.md describes it.
#pragma once
#include "grade/marks.h"
#include "grade/roster.h"
#include "sandbox/scratch.h"

typedef struct {
    ExerciseMark mark;
    SourceFile answer; // its text is NULL if there is none to be read
    Hash likeness;
    bool is_due; // it has still to be run
} GradebookCell;

typedef struct {
    const Student *student;
    const char *trouble; // why not all of the submission could be read; or NULL
    const char **unused;
    int unused_count;
    GradebookCell *cells; // one for each column
} GradebookRow;

typedef struct {
    Arena arena;
    Scratch scratch; // holds the submissions while they are read
    Roster roster;
    HandedAnswer *columns; // with no files
    GradebookRow *rows;    // one for each student
    int column_count, due_count;
    double partial; // the score of a right result without the technique
    bool on_gpu;
    const char *device;
} Gradebook;

// Finds and reads the answers. `chosen` has a flag for each exercise of handin_list. With `is_one`, `path` is one
// student's submission. Close it even if this fails.
bool gradebook_open(Gradebook *book, const Catalog *catalog, const bool *chosen, const char *path, bool is_one,
                    Error *error);
void gradebook_close(Gradebook *book);

// gradebook_run.c. Gives each due cell its mark: with `anew` by a run, and else perhaps from an earlier one. False only
// if there is no device. `tell` hears how many are done.
bool gradebook_grade(Gradebook *book, const LabOptions *options, bool anew, void (*tell)(int done, int all),
                     Error *error);

// From 0 to 1. NAN where the teacher must look first, so that it is no mark; and for a total with such a cell.
double gradebook_score(const Gradebook *book, const GradebookRow *row, int column);
double gradebook_total(const Gradebook *book, const GradebookRow *row);

// Answers that are the same as each other, or as the solution, apart from names and layout:
// [{"lesson", "students": [NAME], "solution": bool}].
json_t *gradebook_alike(const Gradebook *book);
json_t *gradebook_json(const Gradebook *book);
