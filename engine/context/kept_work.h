// What pieces of work have touched, found by the page. Each page remembers its last writers and its last readers, so a
// long loop pushes out only what has used the same memory.
#pragma once
#include "base/vector_clock.h"
#include "sanitizer/touches.h"

typedef struct {
    const char *what;    // "a kernel" or the like
    int site;            // of its call, unless it is a kernel of the program's own
    bool lands_late;     // it is a synchronous copy that returns before it is over
    bool waits_for_host; // in a way that no touch shows
} WorkDone;

// One side of a conflict.
typedef struct {
    WorkDone done;
    uint64_t lane, serial;
    VectorClock after;
    int stream, issued_to; // they differ in a graph's branch
    bool in_graph, is_host;
} Party;

static inline bool party_precedes(const Party *work, VectorClock later) {
    return work->serial <= vector_clock_get(later, work->lane);
}

typedef struct DoneWork {
    Party party;
    Touches touches;
    // Once it is kept:
    struct PageUse *uses; // one for each page
    int use_count;        // that their pages still remember
    uint64_t last_search; // that has come upon it
    struct DoneWork *older, *newer;
} DoneWork;

// A zeroed one is empty.
typedef struct {
    DoneWork *oldest, *newest;
    int count;
    uint64_t pages, searches;
    Table by_page;
    VectorClock forgotten; // what kept_forget was last given
    DoneWork **found;      // by the last search, in the order of issue
} KeptWork;

// Takes over the work's clock and touches. The oldest are forgotten first if all have more than `most_pages`.
void kept_add(KeptWork *kept, DoneWork done, uint64_t most_pages);
void kept_forget(KeptWork *kept, VectorClock known); // all that precedes it
void kept_free(KeptWork *kept);

// Each searches among the work that does not precede `known`, and yields how much it has `found`. The first is for work
// that shares a page with the touches, which one of the two writes. The second is for all that may touch a range.
int kept_find_rivals(KeptWork *kept, const Touches *touches, VectorClock known);
int kept_find_users(KeptWork *kept, uint64_t address, uint64_t size, VectorClock known);
