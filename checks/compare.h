// An output against its reference, element by element.
#pragma once
#include "checks/array.h"

#include <math.h>

// An element is right within absolute + relative * |expected|, or if it is the reference rounded to its type.
typedef struct {
    double absolute, relative;
} Tolerance;

typedef struct {
    uint64_t wrong;                                       // written, and not right
    uint64_t unwritten;                                   // still poison
    uint64_t padding;                                     // between the rows, and no longer poison
    uint64_t first_wrong, first_unwritten, first_padding; // indices in memory
} Comparison;

// Written so that a NaN is never right.
static inline bool element_is_right(double got, double expected, ElementType type, Tolerance tolerance) {
    return fabs(got - expected) <= tolerance.absolute + tolerance.relative * fabs(expected) ||
           got == element_rounded(type, expected);
}

// False if it was stopped.
bool compare(const Array *got, const double *expected, Tolerance tolerance, Control *control, Comparison *comparison);

static inline bool comparison_passes(const Comparison *comparison) {
    return !comparison->wrong && !comparison->unwritten && !comparison->padding;
}

void comparison_describe(const Comparison *comparison, const Array *got, const double *expected, Text *words);

// "c[2][3]", and "c[2][3]: got 1, expected 2".
const char *comparison_element(Arena *arena, const Array *array, uint64_t index);
const char *comparison_values(Arena *arena, const Array *got, double expected, uint64_t index);
