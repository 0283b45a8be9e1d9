// Says what used up the time of a run that had to be ended, and whose limit that was.
#pragma once
#include "base/error.h"

#include <stdint.h>

typedef enum {
    LIMIT_OF_OPTION,
    LIMIT_OF_GRADER,
    LIMIT_BY_DEFAULT,
    LIMIT_OF_STANDSTILL, // the default for a program on a terminal, which counts from its last launch or block
    LIMIT_OF_STALL,      // the simulator's default for kernels, which counts only the time in which no block finishes
} LimitKind;

// How much can be seen of a run. A GPU says nothing of blocks, and a program there shows only its calls.
typedef enum { SEEN_NOTHING, SEEN_CALLS, SEEN_LAUNCHES, SEEN_BLOCKS } Visibility;

typedef struct {
    uint64_t launches;    // that have ended; with SEEN_CALLS, that were made
    double seconds;       // that the oldest running launch has taken, or with SEEN_CALLS the host's call; 0 for none
    uint64_t done, total; // the blocks of that launch
} KernelProgress;

typedef struct {
    double limit; // seconds
    LimitKind kind;
    Visibility seen;
    KernelProgress latest;
    double noted_at, active_at, block_at; // the latest note, and the latest with kernels at work or a finished block
    double launch_at;                     // and the latest with a further launch
    double active_seconds;
} Timeout;

// To be called several times a second, up to the moment at which the run is told to stop.
void timeout_note(Timeout *timeout, KernelProgress progress);

// For a program's limit, by clock_seconds. A standstill that cannot be seen never passes it.
bool timeout_has_passed(const Timeout *timeout, double started, double now);

// Makes the finding, whose id is MESSAGE_TIME_OUT. On entry `error` has the simulator's words on where a
// thread was, if it has a finding.
void timeout_explain(const Timeout *timeout, Error *error);
