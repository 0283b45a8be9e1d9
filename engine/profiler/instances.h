// How many instances of one template the compiler has made for a kernel. They have code from the same place in the
// source.
#pragma once
#include "sim/program.h"

uint64_t instances_most(const SimProgram *program); // 1 if it uses no template twice; 0 without line information
