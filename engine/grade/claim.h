// Holds a result against what its lesson says of it.
#pragma once
#include "grade/figures.h"
#include "lab/lab.h"

typedef enum {
    CLAIM_HOLDS,
    CLAIM_FAILS,
    CLAIM_BROKEN,       // its expression cannot be computed
    CLAIM_OTHER_DEVICE, // it needs the solution's time, and a handout has that for another GPU
} ClaimVerdict;

// Of one row of the lab, which is done. `default_times` are by variant, and may be NULL if the claim compares none.
// `words` takes what was found instead.
ClaimVerdict claim_judge(const Claim *claim, const Lab *lab, int row, const double *default_times, Text *words);

// The same for an exercise's requirement, in words for the learner.
ClaimVerdict requirement_judge(const Claim *claim, const Attempt *attempt, Text *words);
// Whether it fails only by `faster_than`, `slower_than` or `close_to`.
bool claim_misses_its_time(const Claim *claim, const Lab *lab, int row, const double *default_times);
