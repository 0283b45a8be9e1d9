// What a solution's runs have shown, as the measure of an answer. They stand in for the runs: for each student after
// the first of a class, and in a handout, which has no solution.
#pragma once
#include "grade/grader.h"

// `measures` is a JSON object. A run that the machine has spoilt, or in which the solution is wrong, is not kept.
void measures_keep(json_t *measures, int number, GradeRun run, const Result *result, const char *device);
bool measures_recall(const json_t *measures, int number, GradeRun run, const char *device, Result *planned);

// Runs the solution on every case, and waits for that. NULL if it fails in one.
json_t *measures_make(Grader *grader, const Lesson *lesson, const Exercise *exercise, Error *error);
