// Takes a job from its source to its verdict: compile, refuse what cannot run, run, check, time.
#pragma once
#include "worker/store.h"

typedef struct {
    double median, low, high; // microseconds; the middle half of the repeats lies from low to high
    int repeats;              // 0 if nothing was timed
} Timing;

typedef struct {
    bool failed; // `error` says why, and there is no verdict on the output
    Error error;
    bool correct;
    Text message, printed;
    Timing timing;
    json_t *launches;
    json_t *copies, *findings; // of a program; a kernel's one finding is in `error`
} Outcome;

void execute(const Device *device, Store *store, Job *job, Control *control, Outcome *outcome);
void outcome_free(Outcome *outcome);

// steps.c. Once through, waiting after each launch so that a fault is charged to it.
bool steps_run(const Device *device, Job *job, Control *control, Error *error);
bool steps_time(const Device *device, Job *job, Control *control, Timing *timing, Error *error);

// arguments.c. The buffers' addresses are filled in later, by arguments_bind_buffers.
bool arguments_convert(JobStep *step, const char *name, const PtxFunction *kernel, Error *error);
void arguments_bind_buffers(Job *job);

// room.c. Refuses a job that the device or the host has no memory for.
bool room_check(const Device *device, const Job *job, uint64_t lacking_on_host, Error *error);
