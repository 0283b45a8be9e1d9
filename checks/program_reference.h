// What a lesson's program should print, computed on the CPU from the lesson's parameters alone.
#pragma once
#include "checks/lines.h"
#include "checks/reference.h"

typedef struct {
    const char *name;
    int input_count;
    int64_t min[MOST_REFERENCE_INPUTS], max[MOST_REFERENCE_INPUTS]; // within which `expect` is exact
    void (*expect)(const int64_t *inputs, LineCheck *check);
} ProgramReference;

const ProgramReference *program_reference_named(const char *name);
void program_reference_names(Text *names);

bool program_reference_expect(const ProgramReference *reference, const int64_t *inputs, LineCheck *check, Error *error);
