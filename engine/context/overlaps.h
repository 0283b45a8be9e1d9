// Races between streams, and between the host and a stream. What each piece of work has touched is kept until the host
// has waited for it, and held against all that is not ordered with it, whichever ran first.
//
// Two that conflict may yet be ordered by a flag in memory, which work that ends later shows. So a conflict is only a
// suspect until all work that was issued by then has run.
#pragma once
#include "context/host_log.h"
#include "report/finding.h"
#include "sim/memory.h"

enum { MOST_WORK_KEPT = 256 };

typedef struct {
    const char *what;    // "a kernel" or the like
    int site;            // of its call, unless it is a kernel of the program's own
    bool lands_late;     // it is a synchronous copy that returns before it is over
    bool waits_for_host; // in a way that no touch shows
} WorkDone;

// One side of a conflict.
typedef struct {
    WorkDone done;
    VectorClock after;
    int stream, issued_to; // they differ in a graph's branch
    bool in_graph, is_host;
} Party;

typedef struct {
    Party party;
    Touches touches;
} DoneWork;

typedef struct {
    Finding finding;
    Party parties[2];
    uint64_t issued;   // the serial number of the last work when it was found
    bool is_unwritten; // no conflict, but a read of unwritten memory that one may explain. It has no parties
} Suspect;

// A free in a stream. The memory stays while other streams have work that was issued before the free ran, so that it
// makes no difference which of them runs first.
typedef struct {
    Party party;
    SimRegion region;
    uint64_t issued;
} PendingFree;

// Who has signalled through memory, and who has waited for such a signal.
typedef struct {
    VectorClock released;
    uint64_t acquired[STREAM_SLOTS]; // each stream's first work that has, or 0
    uint64_t host_acquired;          // the serial number of the last work before it first did, or 0
    bool host_released;
} Signals;

typedef struct {
    pthread_mutex_t lock;
    DoneWork kept[MOST_WORK_KEPT];
    int count;
    uint64_t pages;
    HostUse *host_uses; // the newest first. They are kept until the work before them has run
    Suspect *suspects;
    int suspect_count;
    Table raced; // the names of the buffers that have had a race between streams, as hashes
    PendingFree *frees;
    atomic_int free_count;
    Signals signals;
} WorkHistory;

void overlaps_check(const Work *work, const Stream *stream, WorkDone done, Touches *touches); // takes over the touches
void overlaps_free(const Work *work, const Stream *stream, uint64_t address, int site);       // frees it, now or later

// Records a kernel's finding, with no lock held. A read that wins a race finds memory unwritten, and the race says all
// there is to say. So such a finding waits as a suspect does, and is dropped if its buffer has a race.
void overlaps_record(Context *context, const Finding *finding);
bool overlaps_has_race(Context *context, const char *buffer);

// With no lock held. The first is for when work has ended or the host has waited, and the second for when no more will.
void overlaps_settle(Context *context);
void overlaps_finish(Context *context);
bool overlaps_await_work(Context *context); // has the host touched what work that has not run may touch?
void overlaps_forget_all(Context *context);

// overlap_words.c. The first yields false if the bytes are in no allocation.
bool overlap_finding(Context *context, const Party parties[2], Overlap overlap, Finding *finding);
Finding overlap_with_free(const Party *user, const PendingFree *freed, Overlap overlap);
