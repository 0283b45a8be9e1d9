// Runs launches under the analysis. Every launch by the host, from any front, goes through context_run.
#pragma once
#include "analysis/analysis.h"
#include "context/modules.h"
#include "context/queue.h"

// Runs it now, on this thread, as analysis_launch does. The context fills in the options' `registers`, `undisturbed`
// and `context`. `stream` is NULL for a launch that is in none.
bool context_run(Context *context, const DeviceLaunch *launch, const Stream *stream, AnalysisOptions options,
                 Control *control, Analysed *analysed, Error *error);

typedef struct {
    DeviceLaunch launch;
    bool counts;
    const Kernel *kernel;
    int site;             // of the program's call, if the kernel is Thrust's or CUB's; else 0
    uint64_t captured_as; // its number, or 0
} QueuedLaunch;

// Work whose details are a QueuedLaunch. It tells the context's owner what came of the launch.
void kernel_run(Work *work, Stream *stream);
