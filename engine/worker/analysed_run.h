// A program's run on a GPU with the simulator's findings and counters. The host code runs once: the launches that it
// captures are replayed on the simulator afterwards.
#pragma once
#include "exec/program.h"

// As program_run. `profile` names the simulated GPU, or is NULL for a run with no replays. `hang` findings are left to
// the program's own run.
bool analysed_run(const ProgramRun *run, const char *profile, Control *control, ProgramReport *report, Error *error);
