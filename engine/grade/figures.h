// A result's figures, by the names of lesson/figures.h.
#pragma once
#include "lab/result.h"

// What a variant has done at some settings.
typedef struct Attempt {
    const Settings *settings;
    const Variant *variant;
    const Result *result;
    const Result *simulated;        // for a grade: the same on the simulator, which may be `result` itself. Else NULL
    const struct Attempt *solution; // for a grade too, unless the exercise's solution does not run. Else NULL
} Attempt;

// How often its warps have run the opcodes that fit. `example` takes one of them, and may be NULL.
double figures_runs_of(const Result *result, const char *pattern, const char **example);

// Is the solution's recursion deep enough here that any recursion of templates would show in template_instances?
bool figures_show_recursion(const Attempt *attempt);

// Names that the scope has already keep their values. It then refers to the attempt.
void figures_add(const Attempt *attempt, Scope *scope);

// Adds what an answer with that value does, as a sentence without its end. False if the name is no figure of its own.
bool figure_tell(const char *name, int64_t count, Text *words);
