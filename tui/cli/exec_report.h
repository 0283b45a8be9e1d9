// The file that `exec --report` writes. It replaces an earlier report or an empty file, and nothing else.
#pragma once
#include "tui/cli/exec_outcome.h"

// Before the build: refuses a path that cannot take the report, and removes the earlier report, so that it cannot be
// taken for this run's if that ends early.
bool exec_report_prepare(const char *path, const ProgramSources *sources, Error *error);

// Refuses again, since the program may have written a file there.
bool exec_report_write(const char *path, const ExecOutcome *outcome, Error *error);
