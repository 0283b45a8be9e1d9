// What one warp does, as steps: the source lines that it visits, and each access, shuffle, vote and barrier in them.
#pragma once
#include "report/warp.h"
#include "sim/sim.h"
#include "trace/trace_values.h"

typedef struct TraceStep TraceStep;

typedef struct {
    uint64_t block; // the caller sets these four, and zeroes the rest
    int warp;
    PtxType (*element_type)(const void *context, uint64_t address); // of the buffer that begins there, or PTX_none
    const void *context;
    Arena arena;
    TraceStep *steps;
    int step_count, launch_count;
    uint64_t left_out; // steps in the later rounds of long loops
    _Atomic uint64_t first_fault;

    int *rounds; // by instruction of the running kernel; NULL if its warp is not followed
    const struct Insn *last;
    int run_start;      // the first step since the warp last jumped back
    bool records;       // the running instruction is recorded
    TraceStep *shuffle; // that instruction's step, if it is a shuffle
    ValueFollower follower;
} Trace;

extern const SimObserver trace_observer; // its context is a Trace

// It lies in the trace's arena. The caller knows whether the run has failed.
WarpTrace trace_finish(Trace *trace);
