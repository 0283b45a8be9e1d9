// Which replays may run as a sample, and whether what the sample has written is enough for a verdict.
#pragma once
#include "worker/outcome.h"
#include "worker/sparse.h"

// The one buffer that the program's own launch changes, or -1 if the replay must run in full. Its memory is placed.
int sampled_replay_output(const Job *job);

// False if a full run should decide. The outcome is then as it was.
bool sampled_replay_judge(const Sparse *sparse, Outcome *outcome);
