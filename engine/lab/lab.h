// A learner's session: the settings, the run that they call for, and the worker that does it. Nothing here waits:
// a front end polls lab_descriptor and then calls lab_advance.
#pragma once
#include "lab/client.h"
#include "lab/result.h"

enum { ALL_VARIANTS = -1 };

typedef struct {
    WorkerOptions worker;
    double timeout; // 0 for the worker's own rule
    bool quiet;
} LabOptions;

typedef struct {
    LabOptions options;
    Client client;
    bool greeted; // by the present worker
    bool failed;  // no worker can be had; see `failure`
    Error failure;
    bool has_device;
    char device[256], note[1024];

    Settings settings; // change them, then call lab_run
    Result results[MOST_VARIANTS];
    int first;     // the variant that goes first
    int in_flight; // whose job the worker has; -1 for none, or for one that has been cancelled
    bool worker_busy;
    double heard_at;
} Lab;

void lab_open(Lab *lab, const LabOptions *options);
void lab_close(Lab *lab);

// Cancels what is under way, and runs one variant or all of them.
void lab_run(Lab *lab, int only, int first);
void lab_stop(Lab *lab);
bool lab_is_running(const Lab *lab);

int lab_descriptor(const Lab *lab); // -1 if there is none
int lab_patience(const Lab *lab);   // milliseconds that a poll may take; -1 for ever
void lab_advance(Lab *lab, bool readable);
void lab_wait(Lab *lab); // one poll and one advance, for a front end with nothing else to do

// The result that speed-ups are counted from: the first correct one that has a time. NULL if there is none.
const Result *lab_baseline(const Lab *lab);

// Where the learner stopped; NULL if that is not known.
const char *lab_last_lesson(Arena *arena);
void lab_remember_lesson(const char *id);
