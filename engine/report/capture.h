// What the lab knows of a captured launch. The capture itself stays with the workers.
#pragma once
#include "report/record.h"

typedef struct {
    const char *name;
    const char *type; // as a lesson's buffers have it
    uint64_t count;
    bool is_output; // the program's own launch changes it
} SummaryBuffer;

typedef struct {
    const SummaryBuffer *items;
    size_t count;
} SummaryBuffers;

typedef struct {
    uint64_t number; // among the launches that the host made, from 1
    const char *kernel;
    bool is_librarys; // Thrust's or CUB's
    int occurrence;   // of the recording's captures with this name, template arguments aside; from 0
    Shape grid, block;
    uint64_t shared;  // dynamic
    const char *file; // where the kernel is defined; NULL if that is not known
    int line;
    const char *problem; // equal for launches whose inputs have the same sizes
    Amounts integers;    // among its arguments, by their position
    SummaryBuffers buffers;
    bool is_over_budget; // so it has no buffers, and cannot be replayed
} CaptureSummary;

// A zeroed list is ready for use.
typedef struct {
    CaptureSummary *items;
    size_t count;
    Pool pool;
} Captures;

void captures_add(Captures *captures, const CaptureSummary *capture); // a copy, which points into the list's own pool
Captures captures_copy(const Captures *captures);
bool captures_have(const Captures *captures, uint64_t number);
void captures_free(Captures *captures);

json_t *captures_json(const Captures *captures);
bool captures_read(const json_t *json, Captures *captures, Error *error);
