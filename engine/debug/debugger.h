// The debugger of docs/debugger.md. It keeps nothing between two questions: each brings the state of the answer before.
#pragma once
#include "sim/sim.h"

#include <jansson.h>

// The launch is of a debug build with these texts of PTX. Memory is left as it is found. See docs/worker.md for the
// question and the answer. NULL if it fails as a whole.
json_t *debugger_answer(const DeviceLaunch *launch, SimRun run, const char *const *texts, int count,
                        const json_t *question, Error *error);
