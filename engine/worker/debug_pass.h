// What only a debug build shows, after a run on the simulator: uses of variables that have no value, which an optimiser
// hides, and what the source calls the elements in findings. The build is made only where one of these may come of it.
// If this machine cannot make it where variables are to be looked at, a job fails, and so does a graded program.
#pragma once
#include "worker/outcome.h"
#include "worker/store.h"

// NVRTC is quicker, but leaves shared arrays out of its debug information.
Compiler debug_compiler_for_spelling(const Source *source);

// Its texts of PTX are `linked`.
bool debug_build_for_job(const Device *device, Store *store, const Job *job, Control *control, Arena *arena,
                         Image *image, Error *error);

// After a job with kernels, or a replay.
void debug_pass_after_job(const Device *device, Store *store, Job *job, Control *control, Outcome *outcome);

// After a program. With `place` NULL it has no captures, and no variables are looked at.
bool debug_pass_after_program(const ProgramRun *run, const DeviceFacts *profile, const RecordingPlace *place,
                              Control *control, ProgramReport *report, Error *error);
