// How many instances of one template the compiler has made for a kernel. They have code from the same place in the
// source.
#pragma once
#include "report/launch.h"
#include "sim/program.h"

// The most is 1 if it uses no template twice, and 0 without line information.
void instances_count(const SimProgram *program, ThreadCounts *counts);
