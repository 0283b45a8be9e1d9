// Takes in the captures that a running program sends, on a thread of its own. The program may send anything.
#pragma once
#include "capture/budget.h"
#include "capture/capture.h"

#include <jansson.h>

typedef struct {
    RecordingPlace place;
    uint64_t only;          // the one launch to capture; 0 for the first of each kernel and shape
    uint64_t most_bytes;    // of one capture
    bool has_budget;        // so a launch whose inputs do not fit gets OBSTACLE_BUDGET
    const char *kernel;     // if not NULL, the launches of all others get that too
    CaptureLeft *read_left; // may be NULL, and then all is stored
    void *context;
} CaptureOrder;

typedef struct {
    CaptureOrder order;
    int pipe[2];
    pthread_t thread;
    bool started;
    Capture *captures[MOST_CAPTURES + 1]; // after those that have ended comes the one under way
    int count;
    Text ptx;
    uint64_t bytes, memory; // that all captures have stored, and that they reach
    int64_t room;           // as in BlobKeeper
    uint64_t memory_before; // the capture under way
    uint64_t most_in_use;   // at one time; 0 if not known
    Budget budget;
    int published;                     // so many captures are in the folder already, for `read_left`
    bool is_repeatable[MOST_CAPTURES]; // of those
    json_t *sites;                     // each a "site" and its "pointer", as the simulator sends them among its records
} Receiver;

// Yields NAME=VALUE for the program's environment. The program must inherit pipe[1].
bool receiver_open(Receiver *receiver, const CaptureOrder *order, Arena *arena, const char **variable, Error *error);
void receiver_finish(Receiver *receiver); // once the program and all that it started have ended
void receiver_free(Receiver *receiver);
