// The one time that stands for a program's run.
#pragma once
#include "report/copy.h"
#include "report/launch.h"

#define PROGRAM_TIME_NAMES "sum kernels busy printed"
typedef enum { TIME_SUM, TIME_KERNELS, TIME_BUSY, TIME_PRINTED } ProgramTime;

// Microseconds in which any of the launches or copies was under way; 0 if one of them has no start.
double timing_busy(const Launches *launches, const Copies *copies);
