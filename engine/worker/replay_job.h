// A request to replay one of a program's launches. It holds all that the program's own request does, so that any
// worker can take it at any time. The program runs only if no worker has recorded it yet.
#pragma once
#include "worker/program_job.h"

bool replay_job_is_asked(const json_t *request);
void replay_job_execute(const Device *device, Store *store, ProgramHost *host, Job *job, Control *control,
                        Outcome *outcome);
