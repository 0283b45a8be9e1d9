// A simulated launch with the observers on it: what is wrong with it, what it did, and how long a GPU would take.
#pragma once
#include "sim/sim.h"

typedef struct {
    bool checks;             // for races, reads of unwritten memory and the like; faults are found in any case
    bool counts;             // and estimates the time
    bool threads;            // with the checks: measures what single threads do, for a grade
    bool lock_step;          // as before Volta
    struct Touches *touches; // optional: takes what it reads and writes
                             // Both are optional. A kernel's registers on the simulated GPU, or 0; and see SimRun.
    int (*registers)(void *context, const char *symbol);
    bool (*undisturbed)(void *context);
    void *context;
    const SimObserver *spectator; // one more observer, for a picture; may be NULL
    void *spectator_context;
} AnalysisOptions;

// Zero it, and it gathers over any number of launches.
typedef struct {
    // One for each grid that was started, children included: LAUNCH of docs/commands.md, with the PTX's "symbol" in
    // place of "kernel".
    json_t *grids;
    Findings findings;
} Analysed;

// As sim_launch. A launch may run to its end and have findings all the same.
bool analysis_launch(const DeviceLaunch *launch, const AnalysisOptions *options, Control *control, Analysed *analysed,
                     Error *error);
void analysed_free(Analysed *analysed);
