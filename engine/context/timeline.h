// The modelled clock: when the profile's GPU would start and end each piece of a program's work.
//
// A kernel's time is known only after it has run, and streams run on real threads, in any order. So the program's calls
// are noted as steps, and these are placed on the clock in the order of issue, as soon as all before them are.
#pragma once
#include "context/resource.h"
#include "context/status.h"
#include "report/copy.h"
#include "report/launch.h"

#include <stdbool.h>

typedef enum {
    STEP_KERNEL,
    STEP_TO_DEVICE,
    STEP_TO_HOST,
    STEP_ON_DEVICE,    // a copy or a memset
    STEP_ON_HOST,      // a copy
    STEP_RECORD,       // sets `stamp`
    STEP_STREAM_WAITS, // for `stamp`
    STEP_HOST_WAITS,   // for `stamp`, or else for `stream`, or else for everything
    STEP_FORGET,       // frees `stamp`
} StepKind;

typedef struct Step {
    StepKind kind;
    struct Stream *stream;
    Nanoseconds *stamp; // an event's
    bool holds_host;    // the call returns only when the work is done
    bool in_graph;      // it needs no call of its own
    // These may be filled in for as long as the work runs.
    double microseconds; // below 0 if not known
    double share;        // of the SMs
    Launches launches;   // which are reported once they have their times
    CopyRecord copy;     // and so is this
    bool has_copy, done, placed;
    struct Step *next;
} Step;

typedef struct {
    Step *first, *last; // not yet placed
    uint64_t added, placed;
    Nanoseconds host;
    Nanoseconds blocking_end, all_end; // of the streams that order themselves with the default one, and of all
    Resource multiprocessors, engines[2];
    bool has_hole; // some work has no time, so that what follows has no known start
} Timeline;

// The caller of these holds the context's lock. Steps are numbered from 1.
Step *timeline_add(Context *context, Step step); // valid until it is done
void timeline_done(Context *context, Step *step);
uint64_t timeline_added(Context *context);
uint64_t timeline_placed(Context *context);

// Yields the host's time after that.
Nanoseconds timeline_host_spends(Context *context, Nanoseconds length);
void timeline_force(Context *context, uint64_t count); // places the first `count`, leaving out work that has not ended
