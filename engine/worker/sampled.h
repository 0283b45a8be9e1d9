// A launch that would take the simulator more than about a second runs as a sample of its blocks, if the request allows
// that and the blocks do not depend on each other.
#pragma once
#include "worker/execute.h"

bool sampled_is_asked(const Execution *e);

// After its kernels are loaded. False, with nothing done, if the job is to run in full. Otherwise `ok` is as a full
// run's outcome.
bool sampled_run(Execution *e, bool *ok);

// The same for a replay, once its memory is placed. For a full run it puts that back, and `ok` tells whether it could.
bool sampled_run_replay(Execution *e, bool *ok);
