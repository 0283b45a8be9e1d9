// A job for the debugger. Its launch stays on the simulator until a job of another kind comes.
#pragma once
#include "worker/execute.h"

bool debug_job_is_asked(const Job *job);
bool debug_job_build(const Device *device, Store *store, Job *job, Control *control, Error *error);
bool debug_job_run(Execution *e);

// Answers from the launch that has stayed, if that is the job's. Otherwise it ends that launch, and yields false.
bool debug_job_resume(const Device *device, Store *store, Job *job, Control *control, Outcome *outcome);
void debug_job_forget(const Device *device, Store *store); // the device may be NULL if it is about to close
