// A program's run, and what the simulator finds out afterwards from the launches that it has captured. Beside a GPU
// that is all findings and counters, so that the host code runs once. On both back ends it is what a debug build shows.
#pragma once
#include "exec/program.h"

// As program_run. `profile` names the GPU to simulate beside a real one, or is NULL. `hang` findings are left to the
// program's own run.
bool analysed_run(const ProgramRun *run, const char *profile, Control *control, ProgramReport *report, Error *error);
