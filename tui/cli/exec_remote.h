// `cudalab exec` through a link: the sources go to a far worker, and the program has this process's three streams.
#pragma once
#include "tui/cli/exec_outcome.h"
#include "tui/command/options.h"

// The program runs at most once: a link that is lost is an error. It prints what the compiler says.
bool exec_remotely(const Options *options, const Control *control, ExecOutcome *outcome, Error *error);
