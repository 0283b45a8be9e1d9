// How a program that `cudalab exec` has run has ended, and on which device.
#pragma once
#include "exec/program.h"

typedef struct {
    ProgramReport report;
    DeviceFacts facts;
    bool on_gpu;
    Text why_simulated; // empty if the simulator was asked for
} ExecOutcome;
