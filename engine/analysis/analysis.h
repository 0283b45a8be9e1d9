// A simulated launch with the observers on it: what is wrong with it, what it did, and how long a GPU would take.
#pragma once
#include "observe/observers.h"

// As sim_launch. A launch may run to its end and have findings all the same.
bool analysis_launch(const DeviceLaunch *launch, const AnalysisOptions *options, Control *control, Analysed *analysed,
                     Error *error);
void analysed_free(Analysed *analysed);
