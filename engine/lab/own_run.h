// The row of a launch whose inputs are not kept shows what the program's own run has seen of it.
#pragma once
#include "lab/result.h"

// It does nothing unless `row` is the worker's answer for the unchanged launch, and has no figures yet.
void own_run_lend(const Result *program, const CaptureSummary *capture, Result *row);
