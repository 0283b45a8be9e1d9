// Races between streams, and between the host and a stream. What each piece of work has touched is kept until the host
// has waited for it, and held against all that is not ordered with it, whichever ran first.
//
// Two that conflict may yet be ordered by a flag in memory, which work that ends later shows. So a conflict is only a
// suspect until all work that was issued by then has run.
#pragma once
#include "context/host_log.h"
#include "context/kept_work.h"
#include "report/finding.h"
#include "sim/memory.h"

typedef struct {
    Finding finding;
    Party parties[2];
    uint64_t issued;   // the serial number of the last work when it was found
    bool is_unwritten; // no conflict, but a read of unwritten memory that one may explain. It has no parties
} Suspect;

// An allocation or a free in a stream. Freed memory stays while other streams have work that was issued before the free
// ran, so that it makes no difference which of them runs first.
typedef struct {
    Party party;
    SimRegion region;
    uint64_t since, until; // it concerns the work after the first serial number, up to the second
    uint64_t issued;       // it is kept until all work up to this one has run
    bool releases;         // the memory then; a graph's stays
    VectorClock told;      // the lanes whose work has come too early for an allocation
} MemoryStep;

typedef struct {
    MemoryStep *items;
    atomic_int count;
} MemorySteps;

// Who has signalled through memory, and who has waited for such a signal.
typedef struct {
    VectorClock released;
    Table by_lane;            // of Acquire
    struct Acquire *acquires; // each lane's first work that has
    uint64_t host_acquired;   // the serial number of the last work before it first did, or 0
    bool host_released;
} Signals;

typedef struct {
    pthread_mutex_t lock;
    KeptWork kept;
    HostUse *host_uses; // the newest first. They are kept until the work before them has run
    Suspect *suspects;
    int suspect_count;
    Table raced; // the names of the buffers that have had a race between streams, as hashes
    MemorySteps allocations, frees;
    Signals signals;
} WorkHistory;

void overlaps_check(const Work *work, const Stream *stream, WorkDone done, Touches *touches); // takes over the touches
void overlaps_free(const Work *work, const Stream *stream, uint64_t address, int site);       // frees it, now or later

// Each issues a step in the stream. A graph's memory has the same address in every launch, so work up to the serial
// number `since` is of its earlier allocations; for other memory it is 0. It counts as freed until the next, or until
// it is gone.
void overlaps_allocate(Stream *stream, const void *pointer, int site, uint64_t since);
void overlaps_free_for_graph(Stream *stream, const void *pointer, int site, bool is_node);
void overlaps_forget_free(Context *context, const void *pointer);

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
Finding overlap_with_free(const Party *user, const MemoryStep *freed, Overlap overlap);
Finding overlap_with_allocation(const Party *user, const MemoryStep *allocated, Overlap overlap);
Finding overlap_of_free(const MemoryStep *freed, const MemoryStep *allocated);
