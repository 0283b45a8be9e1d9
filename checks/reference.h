// The right answers, computed on the CPU in double precision. A lesson's check names one.
#pragma once
#include "checks/array.h"

enum { MOST_REFERENCE_INPUTS = 4 };

typedef struct {
    const Array *inputs;
    const Array *output; // only its shape
    double *expected;    // one for each element of the output, with no padding
} Problem;

typedef struct {
    const char *name;
    int input_count;
    const char *shapes; // what `fits` asks for, in words
    bool (*fits)(const Problem *problem);
    // Fills expected[first..end). One that is `whole` is called once, for all of it.
    void (*compute)(const Problem *problem, uint64_t first, uint64_t end);
    bool whole;
} Reference;

const Reference *reference_named(const char *name);
void reference_names(Text *names);

bool reference_fits(const Reference *reference, const Problem *problem, Error *error);

// False if it was stopped.
bool reference_compute(const Reference *reference, const Problem *problem, Control *control);
