// What the race observer knows of one grid. That of a parent outlasts it, to be held against its child grids.
#pragma once
#include "sanitizer/race_check.h"
#include "sanitizer/targets.h"

// What a thread knows of when it launches a child grid.
typedef struct {
    uint64_t block;
    uint32_t thread;
    uint32_t before[SIGNAL_COUNT]; // the accesses of itself, of its warp and of its block before these times
    SeenSignals seen;
} LaunchPoint;

typedef struct Races {
    RaceRules rules;
    struct Races **keeper; // takes it at the grid's end, if it has launched children
    struct Reach *reach;   // may be NULL
    Targets written, plainly_used;
    bool has_fences;
    bool is_async; // or it has clusters
    Arena arena;
    pthread_mutex_t lock; // over the two tables
    Table shadows;        // by address: ShadowPage *
    Table launch_points;  // by the child's number
    ShadowPage **page_arrays;
    ShadowPool *stocks;
    Race *races;
    int page_array_count, stock_count, race_count;
} Races;

void races_free(Races *races);
