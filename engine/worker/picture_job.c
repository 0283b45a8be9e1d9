// A run for a picture. It is neither analysed nor timed, and has an answer even after a fault.
#include "trace/trace.h"
#include "worker/debug_job.h"
#include "worker/execute.h"

#include <math.h>

static const json_t *question_of(const Job *job) {
    return json_object_get(job->message, "picture");
}

static bool asks(const Job *job, const char *name) {
    return text_is(json_text_at(question_of(job), "name"), name);
}

bool picture_job_is_asked(const Job *job) {
    return asks(job, "cells") || asks(job, "warp") || debug_job_is_asked(job);
}

bool picture_job_needs_all_blocks(const Job *job) {
    return !asks(job, "warp") && picture_job_is_asked(job);
}

static uint64_t block_asked(const Job *job) {
    return (uint64_t)json_integer_value(json_object_get(question_of(job), "block"));
}

// It takes the place of its neighbour in the sample, which need not stand for the grid in a picture.
void picture_job_add_block(const Job *job, BlockSample *sample) {
    uint64_t place = 0;
    while (place < sample->count && sample->blocks[place].index < block_asked(job))
        place++;
    if (asks(job, "warp") && place < sample->count)
        sample->blocks[place].index = block_asked(job);
}

static bool view(const Store *store, const Job *job, Control *control, Outcome *outcome) {
    outcome->picture = store->snapshot.request ? snapshot_view(&store->snapshot, question_of(job), control) : NULL;
    outcome->correct = outcome->picture != NULL;
    return outcome->correct || FAIL(&outcome->error, ERROR_STOPPED, "stopped");
}

bool picture_job_recall(const Store *store, const Job *job, Control *control, Outcome *outcome) {
    if (!asks(job, "cells") || !snapshot_is_of(&store->snapshot, job))
        return false;
    outcome->failed = !view(store, job, control, outcome);
    return true;
}

static PtxType element_type_at(const void *context, uint64_t address) {
    const Job *job = context;
    return job_element_type_at(job->buffers, job->buffer_count, address);
}

static bool trace_warp(const Device *device, Job *job, Control *control, Outcome *outcome) {
    if (!device->ops->analyser)
        return FAIL(&outcome->error, ERROR_UNAVAILABLE, "only the simulator follows a warp");
    Trace trace = {.block = block_asked(job),
                   .warp = (int)fmin(fmax(json_number_at(question_of(job), "warp"), 0), MOST_BLOCK_THREADS),
                   .element_type = element_type_at,
                   .context = job};
    outcome->correct = steps_watch(device, job, &trace_observer, &trace, control, &outcome->error);
    WarpTrace finished = trace_finish(&trace);
    finished.faulted = !outcome->correct;
    outcome->picture = warp_trace_json(&finished);
    json_object_set_new(outcome->picture, "launches", snapshot_launches(job, NULL));
    arena_free(&trace.arena);
    return outcome->correct;
}

bool picture_job_run(const Device *device, Store *store, Job *job, const double *expected, Control *control,
                     Outcome *outcome) {
    if (asks(job, "warp"))
        return trace_warp(device, job, control, outcome);
    Snapshot *snapshot = &store->snapshot;
    for (int i = 0; device->ops->analyser && i < job->buffer_count; i++)
        authors_follow(&snapshot->authors, &job->buffers[i].on_device, !snapshot_is_input(job, i));
    snapshot->faulted = !steps_watch(device, job, &authors_observer, &snapshot->authors, control, &outcome->error);
    if (snapshot->faulted && outcome->error.kind == ERROR_STOPPED)
        return false;
    snapshot_take(snapshot, device, job, expected, control);
    return view(store, job, control, outcome) && !snapshot->faulted;
}
