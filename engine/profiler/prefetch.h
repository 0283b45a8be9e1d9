// How far a block's asynchronous copies are ahead of its computing, from the order of its operations alone.
//
// A warp's progress is the share of its reads from shared memory that it has made. A copy is under way from its start
// until the warp that has started it knows that it is over. So the order in which the warps run changes nothing, and
// the copies of a warp that reads nothing do not count.
#pragma once
#include "sim/observer.h"

typedef struct WarpCopies WarpCopies;

// Of one block. One that has not begun has no copies.
typedef struct {
    Arena arena;
    WarpCopies *warps;
    int warp_count;
} Prefetch;

typedef struct {
    uint64_t bytes;   // at least so many are under way in nine tenths of its progress up to the last copy's start
    uint64_t batches; // at how many points of its progress copies end
} Prefetched;

void prefetch_begin(Prefetch *prefetch, int warp_count);
Prefetched prefetch_end(Prefetch *prefetch);

// As in SimObserver.
void prefetch_access(Prefetch *prefetch, const AccessEvent *event);
void prefetch_commit(Prefetch *prefetch, const Warp *warp, const Insn *insn, uint32_t mask);
void prefetch_await(Prefetch *prefetch, const Warp *warp, const Insn *insn, uint32_t mask);
void prefetch_track(Prefetch *prefetch, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier);
void prefetch_acquire(Prefetch *prefetch, const Warp *warp, const Mbarrier *barrier);
void prefetch_barrier(Prefetch *prefetch, uint32_t warps);
