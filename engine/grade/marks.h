// Grades the answers to all exercises: the learner's own, or those in a folder. It changes no file and no progress.
#pragma once
#include "grade/grader.h"
#include "grade/handin.h"

typedef struct {
    Arena arena;
    const char *folder; // that was handed in; NULL for the learner's own workspace
    HandIn handin;
    Grader grader;
    bool started;
    json_t *marks; // a MARK of docs/exercises.md for each exercise so far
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
