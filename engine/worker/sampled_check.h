// Checks what the blocks of a sample have written, with a reference that is made only for those elements.
#pragma once
#include "worker/outcome.h"
#include "worker/sparse.h"
#include "worker/store.h"

typedef struct {
    uint64_t checked, wrong;
    uint64_t first_wrong; // its index in memory
    double expected;      // of that one; NaN if it lies in the padding
} SampledComparison;

bool sampled_check_is_possible(const Job *job); // as far as is known before a reference of the lesson's own is loaded

// Of running all of the lesson's own reference, as Sparse counts it; 0 if there is none, or it cannot be sampled.
double sampled_check_reference_cost(const Device *device, Store *store, const Job *job, Control *control);

// False if the reference cannot tell.
bool sampled_check(const Sparse *sparse, Store *store, Control *control, SampledComparison *comparison);
