// A question to the debugger: the job's debug build runs up to one of its launches, and that goes to engine/debug.
#pragma once
#include "worker/outcome.h"
#include "worker/store.h"

bool debug_job_is_asked(const Job *job);
bool debug_job_build(const Device *device, Store *store, Job *job, Control *control,
                     Error *error); // before it is loaded
bool debug_job_run(const Device *device, Job *job, Control *control, Outcome *outcome);
