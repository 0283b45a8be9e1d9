// Tells a kernel that will never end from one that is slow. No verdict rests on time: a core is stuck when every one of
// its warps keeps coming back to a state that it has had, and so does the memory that they go by.
#pragma once
#include "sim/machine.h"
#include "sim/steering.h"

// Who could end a core's loops by writing memory.
typedef enum { WAITS_FOR_ITSELF, WAITS_FOR_DEVICE, WAITS_FOR_HOST } WaitScope;

// One core's. A lap is over once each warp has been in the state that it had when the watch began.
typedef struct {
    Executor *executor;
    Steering steering; // found when first needed
    double stalled_since, work_before, next_look;
    bool on, lenient, memory_came_back;
    WaitScope waits_for; // from the second lap on
    int attempts, laps, rounds;
    uint64_t generation; // in which this lap began
    uint64_t voted;      // the last generation that it voted in, plus 1
} HangWatch;

// After each round in which blocks of the core are left running. `full` says that it cannot start another. True if the
// launch hangs.
bool hang_look(HangWatch *watch, Block *running, bool full);
bool hang_is_stuck(const HangWatch *watch);
bool hang_verdict_is_near(const HangWatch *watch); // starting another block now would delay it
void hang_note_start(HangWatch *watch);
void hang_note_finish(HangWatch *watch);

void hang_begin(HangWatch *watch, Executor *executor);
void hang_end(HangWatch *watch);

// Runs a store or an atomic while there are probed spaces.
SimHandler probe_write;

// hang_report.c: a finding for each loop that the blocks are caught in.
void hang_report(const HangWatch *watch, const Block *running);
