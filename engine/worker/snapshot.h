// A run's buffers as it left them, kept so that a picture can look at any part of them without another run.
#pragma once
#include "trace/authors.h"
#include "worker/job.h"

// Those of an element, and of a cell all that its elements have.
enum { MARK_WRONG = 1, MARK_UNWRITTEN = 2, MARK_UNTOUCHED = 4, MARK_SEVERAL = 8 };

typedef struct {
    Array array;    // no data if the device could not give it back
    Array expected; // without padding; no data if the check has none for this buffer
    Tolerance tolerance;
    bool is_input, owns_data, may_differ;
} BufferCopy;

typedef struct {
    json_t *request; // without its question; NULL while there is no snapshot
    BufferCopy shots[MOST_JOB_BUFFERS];
    int count;
    Arena names;    // of the buffers, since a replay's go with its job
    bool is_replay; // so it owns what is expected, which may be a NaN or no value
    bool faulted;
    Authors authors;  // which follows each buffer on the simulator, and none on a GPU
    json_t *launches; // "launches" of the answer
} Snapshot;

bool snapshot_is_input(const Job *job, int buffer); // so its readers are followed, and not its writers

// Inputs and `expected` stay the store's.
void snapshot_take(Snapshot *snapshot, const Device *device, const Job *job, const double *expected, Control *control);
bool snapshot_is_of(const Snapshot *snapshot, const Job *job);
void snapshot_free(Snapshot *snapshot);

// snapshot_view.c. The answer to a "cells" question of docs/internals/worker.md; NULL if it was stopped.
json_t *snapshot_view(const Snapshot *snapshot, const json_t *question, Control *control);

// The launches of either answer, with their idle threads if there are `authors`.
json_t *snapshot_launches(const Job *job, const Authors *authors);
