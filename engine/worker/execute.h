// Takes a job from its source to its verdict: compile, refuse what cannot run, run, check, time.
#pragma once
#include "device/sample.h"
#include "worker/outcome.h"
#include "worker/store.h"

void execute(const Device *device, Store *store, Job *job, Control *control, Outcome *outcome);

// One call of that, and the parts of it that a sampled run shares.
typedef struct {
    const Device *device;
    Store *store;
    Job *job;
    Control *control;
    Outcome *outcome;
    Error *error;
    void *module;
    const double *expected;
    Array got;
    DeviceAnalysis analysis;
} Execution;

bool execution_run(Execution *e);
bool execution_measure(Execution *e);

// launches.c. The caller unloads `module` if it is set.
bool launches_prepare(const Device *device, Store *store, Job *job, Control *control, void **module, Text *log,
                      Error *error);
bool launch_check(const DeviceFacts *facts, const DeviceLaunch *launch, Error *error); // would the device take it?

// steps.c. Once through, waiting after each launch so that a fault is charged to it. The second keeps neither findings
// nor what is printed, and the simulator tells only `observer`, which may be NULL.
bool steps_run(const Device *device, Job *job, Control *control, Error *error);
bool steps_watch(const Device *device, Job *job, const struct SimObserver *observer, void *context, Control *control,
                 Error *error);
bool steps_time(const Device *device, Job *job, Control *control, Timing *timing, Error *error);
double steps_estimate_host(const Job *job); // microseconds that a usual CPU takes for the host's steps

// picture_job.c. Runs the steps for the request's question, where that is about cells or a warp, in place of a verdict.
bool picture_job_is_asked(const Job *job);
bool picture_job_needs_all_blocks(const Job *job);
void picture_job_add_block(const Job *job, BlockSample *sample); // the one that the question is about, if any
bool picture_job_recall(const Store *store, const Job *job, Control *control, Outcome *outcome); // with no run
bool picture_job_run(const Device *device, Store *store, Job *job, const double *expected, Control *control,
                     Outcome *outcome);

// variables.c. The steps that copy a buffer into a variable of the module. The second follows the placing of the
// inputs.
bool variables_find(const Device *device, void *module, const PtxModule *declarations, Job *job, Error *error);
bool variables_copy_ahead(const Device *device, Job *job, Error *error);
bool variables_copy(const Device *device, const Job *job, const JobStep *step, Error *error);

// arguments.c. The buffers' addresses are filled in later, by arguments_bind_buffers, from step `first` on.
bool argument_of_tensor(const Job *job, int buffer, const json_t *json, Argument *argument, Error *error);
bool arguments_convert(JobStep *step, const char *name, const PtxFunction *kernel, Error *error);
bool arguments_bind_buffers(const Device *device, Job *job, int first, Error *error);

// resident.c. The first allocates and writes an input, unless the device still has it. The second yields what stands
// for a buffer and the check's tolerance, or 0 where the buffer is as quickly read.
bool resident_place_input(const Device *device, Store *store, Job *job, int position, Error *error);
Hash resident_key(const Device *device, const Job *job, int position);

// room.c. Refuses a job that the device or the host has no memory for.
bool room_check(const Device *device, const Job *job, uint64_t lacking_on_host, uint64_t resident, Error *error);
bool room_check_device(const Device *device, const Job *job, uint64_t resident, Error *error);
