// Runs the same blocks of the debug build and of the optimised one on the same memory, and compares what they leave.
#pragma once
#include "debug/debugger.h"
#include "debug/timeline.h"

typedef enum { BUILDS_AGREE, BUILDS_ROUND_DIFFERENTLY, BUILDS_DIFFER, BUILDS_NOT_COMPARED } BuildsVerdict;

// They are not compared if the debug build runs more than `most` basic blocks. A difference is put into `words`.
BuildsVerdict builds_compare(Timeline *timeline, const DebugTarget *target, uint64_t first, uint64_t end, uint64_t most,
                             Text *words);

// Runs the optimised build's group that has the thread in focus, for a spectator as in AnalysisOptions, and undoes
// that. False if it faults or does not end.
bool builds_show_optimised(Timeline *timeline, const DebugTarget *target, const SimObserver *spectator, void *context);
