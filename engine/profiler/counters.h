// What the counting observer gathers of a grid. Each core has a Tally of its own, and they are added up at the end.
#pragma once
#include "base/table.h"
#include "observe/observers.h"
#include "profiler/footprint.h"
#include "profiler/relays.h"
#include "profiler/sketch.h"

// For the time model alone.
// clang-format off
#define TRAFFIC_COUNTERS(X) \
    X(l1_cycles) X(constant_cycles) X(shared_atomic_cycles) \
    X(fetched_lines) X(fetched_sectors) X(bulk_sectors) X(far_sectors) X(waits) \
    X(store_slots) X(store_cycles) X(stored_lines) X(far_stores) X(atomic_sectors) X(local_lines) \
    X(link_bytes_in) X(link_bytes_out) X(squared_lengths) X(slow_divisions) \
    X(look_backs) X(looking_lanes)
// clang-format on

#define X(name) uint64_t name;
typedef struct {
    ACCESS_COUNTERS(X)
} AccessCounts;

typedef struct {
    TRAFFIC_COUNTERS(X)
} Traffic;
#undef X

typedef struct {
    uint64_t runs, lanes, diverged;
} BasicBlockCounts;

// The time of a warp or a block that has the GPU to itself: its cycles, and its waits for memory beyond L1.
typedef struct {
    uint64_t cycles, misses, link_misses;
    uint64_t unpaired; // of the misses, those that are not just for sectors that came to L2 with their neighbours
} SoloTime;

typedef struct {
    AccessCounts *sites;
    BasicBlockCounts *basic_blocks;
    Traffic traffic;
    Footprint footprint;
    Relays relays;
    SoloTime all_blocks, longest_block;
} Tally;

typedef struct {
    Analysis *analysis;
    const Launch *launch;
    Sketch sketch;
    Tally tally;
} CountedGrid;

// Where a warp is in a loop with Stages.
typedef struct {
    uint32_t round;
    uint32_t two, one; // the lanes that are in the stages of so many rounds
    bool is_ragged;    // its lanes go round unequally often
} StagePlace;

typedef struct {
    SoloTime time;
    StagePlace stage;
    uint64_t clock_at_start;
    uint64_t stored_line; // where its last store began, unless it has loaded since
    uint64_t awaited;     // the address that it has last waited at, or 0
    uint64_t signalled;   // that of its last store that others can wait for, or 0
    uint32_t looking;     // the most lanes that have waited at once since then
    uint32_t streamed;    // sectors that it has loaded for the first time, or after a long while
    uint32_t basic_block, region;
    uint32_t dividing;        // the lanes that ran it, if it has quotients
    uint32_t flight, flights; // of loads: how much of the last is used, and how many the next wait stands for
    uint32_t missed_round;    // the last of this region that it has waited for
    uint32_t unpaired_round;  // and the last that counts in SoloTime.unpaired
    uint32_t waiting;         // lanes in a waiting loop
    bool repeats;             // they have been round it before
    bool muted;               // so this basic block does not count
    SoloTime pending;         // for a deferred load
} WarpTally;

enum { KNOWN_GROUPS = 8 };

// When a warp's last groups of asynchronous copies are over.
typedef struct {
    SoloTime over[KNOWN_GROUPS];
    uint32_t commits;
} AsyncTimes;

SoloTime solo_longer(SoloTime a, SoloTime b);

enum { L1_SETS = 1024, L1_WAYS = 2 };
enum { LENGTH_CYCLES = 16 }; // the unit of the blocks' lengths in Traffic.squared_lengths

// L1 as one block sees it.
typedef struct {
    uint64_t line;
    uint32_t block_and_sectors;
    uint32_t stamp; // the warp that loaded from it last, and that warp's `streamed` then
} CachedLine;

// What an access of some AccessEvent.pattern came to. Shifted by whole lines, or by whole cells of the banks, it comes
// to the same.
enum { KNOWN_SPREADS = 128 };

typedef struct {
    uint64_t key, line; // the second: that it began in
    Spread spread;
} KnownSpread;

typedef struct {
    uint64_t key;
    Wavefronts wavefronts;
} KnownWavefronts;

// A request of a late stage. Its lanes come in different rounds here, and together on a GPU.
typedef struct {
    AccessEvent event;
    int place; // in the stages: 0 or 1 for that of two rounds, and 2 for the last
    uint32_t offset[WARP_SIZE];
} LateRequest;

enum { MOST_LATE_REQUESTS = 64, TABULATED_BYTES = 16384 };

typedef struct {
    CountedGrid *grid;
    Sketch sketch;
    Tally tally;
    Tally scaled;      // of a sample: the counts of the blocks that have ended, times their weights
    WarpTally *warps;  // by the block's slot, then the warp
    AsyncTimes *async; // likewise, if the program has asynchronous work
    Table barrier_times;
    int warps_per_block, slot_count;
    KnownWavefronts *wavefronts; // by site
    KnownSpread spreads[KNOWN_SPREADS];
    CachedLine l1[L1_SETS][L1_WAYS];
    // Of the atomic that is being counted, from its first sector on; otherwise all 0.
    uint8_t lanes_at_word[(TABULATED_BYTES + SECTOR_BYTES) / 4], lanes_at_sector[TABULATED_BYTES / SECTOR_BYTES + 1];
    int late_count;
    LateRequest late[MOST_LATE_REQUESTS];
} CountingCore;

static inline WarpTally *warp_tally(const CountingCore *core, const Warp *warp) {
    return &core->warps[warp->place];
}

ALWAYS_INLINE void count_global(AccessCounts *counts, bool loads, bool begins, const Spread *spread) {
    *(loads ? &counts->global_load_requests : &counts->global_store_requests) += begins;
    *(loads ? &counts->global_load_sectors : &counts->global_store_sectors) += (uint64_t)spread->sector_count;
    *(loads ? &counts->global_load_ideal_sectors : &counts->global_store_ideal_sectors) +=
        (uint64_t)(spread->bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
}

// counters_access.c
void counters_access(void *state, const AccessEvent *event);
AccessHandler *counters_access_for(void *state, const AccessEvent *event);

// counters_stages.c
void stages_enter(CountingCore *core, const Warp *warp, uint32_t number, uint32_t mask);
void stages_count(CountingCore *core, const AccessEvent *event); // a global access in a ragged loop
void stages_finish(CountingCore *core);

static inline bool stage_goes_on(const StagePlace *stage, uint32_t mask) {
    return !(stage->one & mask) && stage->round % (stage->two & mask ? 2 : 4) != (stage->two & mask ? 1 : 3);
}

// counters_async.c
void counters_commit(void *state, const Warp *warp, const Insn *insn, uint32_t mask);
void counters_await(void *state, const Warp *warp, const Insn *insn, uint32_t mask);
void counters_track(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier);
void counters_release(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier);
void counters_acquire(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier);

// What a source line can ask of the GPU. Each bound of the time model is charged to one of these.
typedef enum {
    DEMAND_NONE,
    DEMAND_WAITING,
    DEMAND_MEMORY,
    DEMAND_L1,
    DEMAND_CONSTANT,
    DEMAND_ISSUE,
    DEMAND_FP64,
    DEMAND_SPECIAL,
    DEMAND_TENSOR,
    DEMAND_ATOMICS,
    DEMAND_STORES,
    DEMAND_COUNT
} Demand;

typedef struct {
    double microseconds[DEMAND_COUNT]; // together the estimate, without the launch itself
    double miss_cycles;                // of one wait for memory
} TimeParts;

// counters_report.c: these fill in the grid's entry
void counters_report(const CountedGrid *grid, const TimeParts *parts);
void counters_report_occupancy(const Analysis *analysis, const Launch *launch);

// model.c
TimeParts model_report(const CountedGrid *grid);
