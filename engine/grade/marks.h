// Grades the answers to all exercises: the learner's own, or those in a folder. It changes no file and no progress.
#pragma once
#include "grade/grader.h"
#include "grade/handin.h"

typedef struct {
    json_t *json; // a MARK of docs/reference/grading.md
    int exit_code;
} ExerciseMark;

// Makes the mark as far as the file decides it. True if the answer, which it then has read, is still to be graded.
// `folder` is the one that was handed in, or NULL.
bool mark_open(Arena *arena, const char *folder, const HandedAnswer *handed, ExerciseMark *mark, SourceFile *answer);
void mark_conclude(ExerciseMark *mark, const char *status, int exit_code, const char *message);
void mark_take_grade(ExerciseMark *mark, const Grader *grader);

typedef struct {
    Arena arena;
    const char *folder; // that was handed in; NULL for the learner's own workspace
    HandIn handin;
    Grader grader;
    bool started;
    json_t *marks; // one for each exercise so far
    int passed, exit_code;
} Marking;

// Finds the answers. Close it even if this fails.
bool marking_open(Marking *marking, const Catalog *catalog, const char *folder, Error *error);

// Waits for the device. False if there is none to be had.
bool marking_start(Marking *marking, const LabOptions *options, Error *error);

// Waits for the mark of this one of the answers in `handin`, and yields it.
const json_t *marking_grade(Marking *marking, int index);

json_t *marking_json(const Marking *marking);
void marking_close(Marking *marking);
