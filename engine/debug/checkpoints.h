// Moments inside a long block from which it can go on, so that a step need not run it from its start.
#pragma once
#include "debug/history.h"
#include "debug/moment.h"
#include "debug/undo_log.h"
#include "sim/saved_block.h"

typedef struct Checkpoint {
    struct Checkpoint *next; // was made or used before this one
    Moment moment;           // just before a step
    Focus focus;             // whose history it has
    SavedBlock block;
    UndoLog written; // global memory as the block has left it so far
    History *history;
    size_t bytes;
} Checkpoint;

// Their memory is bounded: those that were used longest ago give way. A zeroed one is empty.
typedef struct {
    Checkpoint *first;
} Checkpoints;

const Checkpoint *checkpoints_find(Checkpoints *all, Moment moment, Focus focus);   // the last up to then; or NULL
uint64_t checkpoints_next_time(const Checkpoints *all, Moment moment, Focus focus); // for one more, after that moment
void checkpoints_add(Checkpoints *all, Checkpoint checkpoint);                      // it takes over the parts
void checkpoints_free(Checkpoints *all);
