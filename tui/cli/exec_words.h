// What `cudalab exec` says on stderr once the program has ended.
#pragma once
#include "tui/cli/exec_outcome.h"

// The launches with their times and limits, the copies, and what kind of times those are.
void exec_say_work(const ExecOutcome *outcome);
void exec_say_troubles(const ExecOutcome *outcome);
