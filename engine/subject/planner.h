// What the plan*.c files share.
#pragma once
#include "subject/formula.h"
#include "subject/plan.h"
#include "worker/job.h"

typedef struct {
    const Settings *settings;
    const Subject *subject;
    const Variant *variant;
    Plan *plan;
    Scope scope;
    bool used[MOST_JOB_BUFFERS];
    unsigned used_data;                    // a bit for each of the subject's files
    const Buffer *named[MOST_JOB_BUFFERS]; // what each buffer's name stands for, after the swaps so far
    int64_t defines[MOST_DEFINES];         // the values of the variant's
    json_t *steps, *buffers;
    Error *error;
} Planner;

#define REFUSE(planner, line, ...) FAIL_AT((planner)->error, ERROR_INPUT, (planner)->subject->path, line, __VA_ARGS__)

// plan.c. `value` keeps its default if the subject leaves the formula out.
bool plan_evaluate(Planner *planner, Formula formula, int64_t *value);
bool plan_integers(Planner *planner, const Formula *formulas, int count, json_t *list);
bool plan_at_least(Planner *planner, Formula formula, int64_t least, int64_t *value);
bool plan_shape(Planner *planner, ShapeFormula formula, int64_t least, Shape *shape);
json_t *plan_source(const Planner *planner);               // the request's
json_t *plan_data(Planner *planner, const DataFile *file); // its name in the request
void plan_send_data(const Planner *planner);               // adds the files that were named so to the request
bool plan_pinned_launch(Planner *planner); // the variant's own block and its grid, in a scope that has all else

// plan_kernels.c. The first makes the request, once the block and the grid are known; the others are its parts.
bool plan_kernels(Planner *planner);
bool plan_steps(Planner *planner);
json_t *plan_use(Planner *planner, const char *name); // what the buffer's name stands for after those steps
bool plan_buffer(Planner *planner, const Buffer *buffer, json_t *list);
const DataFile *plan_file_of(const Planner *planner, const Buffer *buffer); // of one that a file fills
json_t *plan_run_request(const Planner *planner);                           // without its check

// plan_reference.c. Adds the subject's own reference to the row's check, if it has one.
bool plan_reference(Planner *row, json_t *check);

// plan_program.c. Makes the request, once the block and the grid are known.
bool plan_program(Planner *planner);
json_t *plan_exec_request(Planner *planner); // without its check; NULL if it fails

json_t *plan_text(const char *text); // plan.c. With a ? for each byte that is no UTF-8
