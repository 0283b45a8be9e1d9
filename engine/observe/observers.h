// The observers, and the context that each one's grid_begin gets.
#pragma once
#include "observe/sites.h"
#include "report/launch.h"
#include "sim/observer.h"

typedef struct {
    bool checks;               // for races, reads of unwritten memory and the like; faults are found in any case
    bool counts;               // and estimates the time
    bool threads;              // with the checks: measures what single threads do, for a grade
    bool lock_step;            // as before Volta
    struct Garbage *garbage;   // optional: keeps findings of unwritten global memory until their results are used
    VariableSearch *variables; // optional, in place of the checks. Its steps are used up
    struct Touches *touches;   // optional: takes what it reads and writes
    struct Reach *reach;       // optional: takes which allocations those are
                               // Both are optional. A kernel's registers on the simulated GPU, or 0; and see SimRun.
    int (*registers)(void *context, const char *symbol);
    bool (*undisturbed)(void *context);
    void *context;
    const SimObserver *spectator; // one more observer, for a picture; may be NULL
    void *spectator_context;
    uint64_t grid_workspace; // as in SimRun
} AnalysisOptions;

// Zero it, and it gathers over any number of launches.
typedef struct {
    Launches grids; // one for each that was started, children included, under the PTX's symbol
    Findings findings;
} Analysed;

typedef struct {
    const AnalysisOptions *options;
    Analysed *analysed;
    LaunchRecord *grid; // the running one's, which observers fill in from the pool of its list
    // Of the running grid too, where the options ask for checks or touches.
    const Site *sites;
    bool has_fences; // or accesses that release
    // For sanitizer/children.h.
    struct OpenGrid *open_grid;
    struct Races *parents_races;
} Analysis;

extern const SimObserver counters_observer, threads_observer;
extern const SimObserver races_observer, touches_observer, reach_observer, unwritten_observer, variables_observer;
extern const SimObserver divergence_observer, masks_observer, accumulators_observer;
extern const SimObserver aliasing_observer, children_observer, dynamic_shared_observer;
