// What is ordered within a block. The block has a clock that moves on at barriers, meetings of lanes, fences and
// signals. An access bears the time at which it was made, and each of those events says "all before this time".
#pragma once
#include "sanitizer/handover.h"
#include "sim/machine.h"

// Up to when each of 32 lanes, or warps, knows of the others' accesses.
typedef struct {
    uint32_t all;
    bool in_groups;               // some have met without the rest, and `known` is in use
    uint32_t (*known)[WARP_SIZE]; // [who knows][of whom]
} Meetings;

typedef struct {
    // A shuffle or a vote promises nothing about stores. But a lane that comes to one has its loads behind it.
    Meetings after_stores, after_loads;
    SeenSignals seen;
    SeenSignals acquired[FENCE_COUNT]; // of those, what a fence of each reach has followed
    uint32_t fencing,
        news; // the lanes that have fenced, and those that have more to vouch for than at their last signal
    uint32_t last_fence[FENCE_COUNT], fenced[FENCE_COUNT]; // by any lane; the same as of the last meeting
    Fenced by_lane[WARP_SIZE];
    uint64_t last_word[WARP_SIZE];
    uint32_t ranks[MOST_CLUSTER_BLOCKS]; // up to when it knows of each block of its cluster, on that block's clock
} WarpOrder;

typedef struct {
    uint64_t index;
    uint32_t time, last_time; // the clock stops at the latter, and from then on all counts as ordered
    bool touched;             // memory has been accessed at this time
    Meetings barriers;
    uint32_t last_fence[FENCE_COUNT], fenced[FENCE_COUNT];
    bool has_signals; // the kernel may send some
    bool knows_ranks; // some warp does
    int warp_count;
    WarpOrder warps[];
} BlockOrder;

BlockOrder *order_new(int warp_count, uint32_t last_time, bool has_signals);
void order_free(BlockOrder *order);
void order_start(BlockOrder *order, uint64_t block);

void order_barrier(BlockOrder *order, const Block *block, uint32_t warps, uint32_t number);
void order_exchange(BlockOrder *order, const Warp *warp, uint32_t mask, bool orders_stores);
void order_fence(BlockOrder *order, const Warp *warp, uint32_t mask, FenceScope reach);
void order_acquire_seen(BlockOrder *order, const Warp *warp, FenceScope reach); // for its later plain loads

// What those who have arrived at an mbarrier or a cluster's barrier vouch for. A lane stands for its whole warp, and
// towards other blocks for its whole block.
typedef struct {
    uint32_t warps[WARP_SIZE], ranks[MOST_CLUSTER_BLOCKS];
    SeenSignals seen;
} Released;

void order_release(BlockOrder *order, const Warp *warp, Released *released, bool to_cluster);
void order_acquire(BlockOrder *order, const Warp *warp, const Released *released);

// Up to when a lane knows of its own accesses, of its warp's and of its block's.
void order_known_times(BlockOrder *order, const Warp *warp, uint32_t lane, uint32_t before[SIGNAL_COUNT]);

// A thread writes a word through which others may learn of what it has fenced.
void order_signal(BlockOrder *order, Handovers *handovers, uint32_t thread, uint64_t word);

// Do barriers and meetings put an access of `other`, made at `time`, before what `thread` does now?
bool order_holds(const BlockOrder *order, uint32_t thread, uint32_t other, uint32_t time, bool was_load);
