// Builds programs on a thread of its own. nvcc can take many seconds and every arrow key cancels the job, so a build
// outlives the job that asked for it, and the next one takes it over.
#pragma once
#include "exec/program.h"
#include "worker/job.h"

#include <pthread.h>

// A zeroed BuildThread is idle.
typedef struct {
    bool started; // and not yet joined
    atomic_bool ended;
    pthread_t thread;
    Control control;
    Arena arena;
    const char *lesson, *name;
    ProgramSources sources;
    bool ok;
    const char *executable;
    Text log;
    Error error;
} BuildThread;

// Waits for the job's program, or fails with ERROR_STOPPED. After success no build is under way.
bool build_thread_await(BuildThread *builder, const Device *device, Job *job, Control *control, const char **executable,
                        Text *log, Error *error);

// Ends the build under way, if there is one, and leaves the builder idle.
void build_thread_clear(BuildThread *builder);
