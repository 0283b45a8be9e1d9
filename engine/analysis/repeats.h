// A launch that repeats an earlier one runs without the observers, and takes over what they saw then. That is done only
// where they would be sure to see the same again, and to find nothing.
#pragma once
#include "analysis/analysis.h"

enum { MOST_PRECEDENTS = 256 };

// A zeroed one is ready for use, by any number of threads.
typedef struct {
    pthread_mutex_t lock;
    struct Precedent *kept[MOST_PRECEDENTS]; // the one that was used last comes last
    int count;
    int touched_pages; // of all that are kept
} Repeats;

// As analysis_launch, for options with `reach` and for an `analysed` that is empty.
bool repeats_launch(Repeats *repeats, const DeviceLaunch *launch, const AnalysisOptions *options, Control *control,
                    Analysed *analysed, Error *error);
void repeats_free(Repeats *repeats);
