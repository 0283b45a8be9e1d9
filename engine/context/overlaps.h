// Races between streams. What each piece of work has touched is kept until the host has waited for it, and held against
// all other work that is not ordered with it, whichever ran first.
#pragma once
#include "context/queue.h"
#include "sanitizer/touches.h"

enum { MOST_WORK_KEPT = 256 };

typedef struct {
    Touches touches;
    VectorClock after;
    int stream;
    const char *what;
    bool in_graph;
} DoneWork;

typedef struct {
    pthread_mutex_t lock;
    DoneWork kept[MOST_WORK_KEPT];
    int count;
    uint64_t pages;
} WorkHistory;

// Takes over the touches. `what` is "a kernel" or the like.
void overlaps_check(const Work *work, const Stream *stream, const char *what, Touches *touches);
void overlaps_forget_all(Context *context);
