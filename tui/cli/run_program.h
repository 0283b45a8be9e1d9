// `cudalab run` and `cudalab sweep` on the user's own program, whose rows are known only once it has run.
#pragma once
#include "tui/cli/run.h"

#include <signal.h>

// Runs the program, unless `interruption` is set meanwhile, and lists its launches. `row` gets the one that --variant
// names, or ALL_VARIANTS. It fails if the program has run and an option asks for a launch that it has not made.
bool run_program_record(Lab *lab, const Options *options, const volatile sig_atomic_t *interruption, int *row,
                        Error *error);
