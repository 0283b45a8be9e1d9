// The observers, and the context that each one's grid_begin gets.
#pragma once
#include "analysis/analysis.h"
#include "analysis/sites.h"
#include "sim/observer.h"

typedef struct {
    const AnalysisOptions *options;
    Analysed *analysed;
    json_t *grid;  // the running one's entry, with null for all that observers fill in
    int registers; // of its kernel; 0 if they are not known
    // Of the running grid too, where the options ask for checks or touches.
    Arena arena;
    const Site *sites;
    bool has_fences; // or accesses that release
} Analysis;

extern const SimObserver counters_observer, threads_observer;
extern const SimObserver races_observer, touches_observer, unwritten_observer;
extern const SimObserver divergence_observer, masks_observer;
