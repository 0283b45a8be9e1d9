// `cudalab exec` at the far end of a link: the user's program runs attached to the user's streams, and is not judged.
#pragma once
#include "worker/program_job.h"

bool exec_job_is_asked(const json_t *request);

// The host's attachment is open. `profile` is that of the simulator beside a GPU.
void exec_job_execute(const Device *device, ProgramHost *host, const char *profile, Job *job, Control *control,
                      Outcome *outcome);
