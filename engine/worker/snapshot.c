#include "worker/snapshot.h"

#include "worker/replay.h"

#include <stdlib.h>

enum { ACTIVITY_PARTS = 512, MOST_TRACKED_WARPS = 64 };

bool snapshot_is_of(const Snapshot *snapshot, const Job *job) {
    json_t *request = job_without_question(job);
    bool same = json_equal(request, snapshot->request);
    json_decref(request);
    return same;
}

// The grid's threads in order, in parts of a power of two, with how many of each part are idle.
static json_t *active_threads_json(const ActiveThreads *active, const DeviceLaunch *launch) {
    uint64_t threads = (uint64_t)shape_volume(launch->block), blocks = (uint64_t)shape_volume(launch->grid), part = 1;
    json_int_t idle[ACTIVITY_PARTS] = {0};
    while (part * ACTIVITY_PARTS < threads * blocks)
        part *= 2;
    for (uint64_t block = 0; block < blocks; block++)
        for (uint64_t thread = 0; thread < threads; thread++)
            if (!(active->busy[block * (uint64_t)active->warps_per_block + thread / WARP_SIZE] >> thread % WARP_SIZE &
                  1))
                idle[(block * threads + thread) / part]++;
    json_t *parts = json_array();
    for (uint64_t i = 0; i * part < threads * blocks; i++)
        json_array_append_new(parts, json_integer(idle[i]));
    return json_pack("{sI so}", "part", (json_int_t)part, "idle", parts);
}

json_t *snapshot_launches(const Job *job, const Authors *authors) {
    json_t *launches = json_array();
    for (const JobStep *step = job->steps; step < job->steps + job->step_count; step++) {
        const DeviceLaunch *launch = &step->launch;
        int nth = (int)json_array_size(launches);
        if (step->kind != STEP_LAUNCH)
            continue;
        json_t *entry = json_pack("{ss so so si sI}", "kernel", job->source.kernels[step->kernel], "grid",
                                  json_of_shape(launch->grid), "block", json_of_shape(launch->block), "registers",
                                  launch->kernel.needs.registers, "shared_bytes",
                                  (json_int_t)launch->kernel.needs.static_shared + (json_int_t)launch->shared);
        if (authors && nth < authors->launch_count && nth < MOST_TRACKED_WARPS && authors->launches[nth].busy)
            json_object_update_new(entry, active_threads_json(&authors->launches[nth], launch));
        json_array_append_new(launches, entry);
    }
    return launches;
}

static void read_back(BufferCopy *shot, const Device *device, const Job *job, int index) {
    const DeviceBuffer *buffer = &job->buffers[index].on_device;
    void *data = malloc(buffer->size);
    bool ok =
        data && (job->replay ? replay_read(device, job, index, 0, data, buffer->size, &(Error){0})
                             : device->ops->read(device->state, data, buffer->address, buffer->size, &(Error){0}));
    shot->owns_data = true;
    shot->array.data = ok ? data : NULL;
    free(ok ? NULL : data);
}

bool snapshot_is_input(const Job *job, int buffer) {
    return job->replay ? !replay_changes(job->replay, buffer) : job->buffers[buffer].is_input && buffer != job->output;
}

// The program's own launch is not held against itself: that it matches would not make it right.
static void expect_result(BufferCopy *shot, const Replay *replay, int index) {
    const Blob *blob = &replay->result.contents[index];
    void *data = replay->has_result && !replay->result.faults && !replay->is_own_launch ? malloc(blob->size) : NULL;
    bool ok = data && replay_read_result(replay, index, 0, data, blob->size, &(Error){0});
    shot->expected = shot->array;
    shot->expected.data = ok ? data : NULL;
    shot->tolerance = ok ? replay_tolerance(replay, index) : (Tolerance){0};
    free(ok ? NULL : data);
}

static bool expect_reference(BufferCopy *shot, const Job *job, const double *expected, Control *control) {
    Comparison comparison;
    shot->expected = (Array){.type = ELEMENT_f64, .data = (void *)expected};
    shot->tolerance = job->tolerance;
    bool ok = compare(&shot->array, expected, job->tolerance, control, &comparison);
    shot->may_differ = !comparison_passes(&comparison);
    return ok;
}

void snapshot_take(Snapshot *snapshot, const Device *device, const Job *job, const double *expected, Control *control) {
    bool ok = true;
    snapshot->count = job->buffer_count;
    snapshot->is_replay = job->replay;
    snapshot->launches = snapshot_launches(job, snapshot->faulted ? NULL : &snapshot->authors);
    for (int i = 0; i < job->buffer_count; i++) {
        BufferCopy *shot = &snapshot->shots[i];
        bool is_input = snapshot_is_input(job, i);
        *shot = (BufferCopy){.array = job->buffers[i].array, .is_input = is_input, .may_differ = !is_input};
        shot->array.name = arena_string(&snapshot->names, shot->array.name);
        if (!is_input || !shot->array.data || job->unchecked) // where any buffer may be the one that is written
            read_back(shot, device, job, i);
        if (job->replay && !is_input && shot->array.data)
            expect_result(shot, job->replay, i);
        else if (i == job->output && shot->array.data && expected)
            ok = expect_reference(shot, job, expected, control);
    }
    if (ok)
        snapshot->request = job_without_question(job);
}

void snapshot_free(Snapshot *snapshot) {
    for (const BufferCopy *shot = snapshot->shots; shot < snapshot->shots + snapshot->count; shot++) {
        free(shot->owns_data ? shot->array.data : NULL);
        free(snapshot->is_replay ? shot->expected.data : NULL);
    }
    arena_free(&snapshot->names);
    authors_free(&snapshot->authors);
    json_decref(snapshot->request);
    json_decref(snapshot->launches);
    *snapshot = (Snapshot){0};
}
