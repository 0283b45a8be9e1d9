#include "worker/store.h"

#include "base/pages.h"
#include "worker/debug_job.h"
#include "worker/replay.h"

#include <stdlib.h>
#include <unistd.h>

enum { SPARE_SHARE = 8 }; // at most this part of the host's memory holds what the present job does not need

static void forget_program(Program *program) {
    arena_free(&program->compiled.arena);
    ptx_free(&program->declarations);
    *program = (Program){0};
}

bool store_program(Store *store, const Source *source, Control *control, const Program **found, Text *log,
                   Error *error) {
    Hash key = hash_string(hash_string(HASH_START + 2 * (Hash)source->compiler + source->is_debug, source->name),
                           source->text);
    for (int i = 0; i < source->kernel_count; i++)
        key = hash_string(key, source->kernels[i]);
    for (int i = 0; i < KEPT_PROGRAMS; i++) {
        *found = &store->programs[i];
        if ((*found)->key == key)
            return true;
    }
    Program *program = &store->programs[store->next_program++ % KEPT_PROGRAMS];
    forget_program(program);
    bool ok = compile_cached(source, control, &program->compiled, log, error) &&
              ptx_parse(program->compiled.image.ptx, &program->declarations, error);
    program->key = ok ? key : 0;
    *found = program;
    return ok;
}

static Hash buffer_key(const JobBuffer *buffer) {
    const Array *array = &buffer->array;
    if (buffer->captured)
        return hash_string(buffer->captured->contents.hash, array->name);
    const double numbers[] = {array->type,
                              array->is_matrix,
                              (double)array->rows,
                              (double)array->columns,
                              (double)array->pitch,
                              buffer->fill.distribution,
                              buffer->fill.low,
                              buffer->fill.high,
                              (double)buffer->fill.seed};
    Hash key = hash_string(buffer->data, array->name);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        key = hash_number(key, numbers[i]);
    return key;
}

// What the job needs at a position: one of its buffers, or after them the reference. Of size 0 if that is no input.
static Kept wanted(const Job *job, int position) {
    if (position < job->buffer_count) {
        const JobBuffer *buffer = &job->buffers[position];
        return (Kept){.key = buffer_key(buffer), .size = buffer->is_input ? array_bytes(&buffer->array) : 0};
    }
    if (job->replay || job->reference->judge)
        return (Kept){0};
    Hash key = hash_bytes(hash_string(buffer_key(&job->buffers[job->output]), job->reference->name), job->numbers,
                          sizeof job->numbers);
    for (int i = 0; i < job->reference->input_count; i++)
        key = hash_string(key, hash_label(buffer_key(&job->buffers[job->inputs[i]])).text);
    return (Kept){.key = key, .size = array_count(&job->buffers[job->output].array) * sizeof(double)};
}

void store_evict(Kept *kept, const Device *device) {
    if (kept->on_device.address)
        device->ops->release(device->state, &kept->on_device);
    kept->on_device = (DeviceBuffer){0};
}

void store_vacate(Store *store, const Device *device) {
    if (!device->is_exclusive)
        return;
    remake_release(&store->remake);
    for (int i = 0; i < KEPT_DATA; i++)
        store->data[i].on_device = store->spare[i].on_device = (DeviceBuffer){0};
    device->ops->vacate(device->state);
}

uint64_t store_resident_bytes(const Store *store) {
    uint64_t bytes = 0;
    for (int i = 0; i < KEPT_DATA; i++)
        bytes += store->data[i].on_device.size;
    return bytes;
}

static uint64_t output_bytes(const Job *job) {
    return job->output < 0 ? 0 : job->buffers[job->output].on_device.size;
}

void store_drop_spare(Store *store, const Device *device) {
    for (Kept *kept = store->spare; kept < store->spare + KEPT_DATA; kept++) {
        store_evict(kept, device);
        free(kept->data);
        *kept = (Kept){0};
    }
}

static void claim(Kept *kept, Kept *among) {
    for (Kept *other = among; other < among + KEPT_DATA && !kept->complete; other++) {
        if (other->key == kept->key && other->size == kept->size && other->complete) {
            *kept = *other;
            *other = (Kept){0};
        }
    }
}

static void set_aside(Store *store, const Device *device, uint64_t most_bytes) {
    uint64_t bytes = 0;
    for (int i = 0; i < KEPT_DATA; i++)
        bytes += store->data[i].data ? store->data[i].size : 0;
    if (!bytes)
        return;
    store_drop_spare(store, device);
    memcpy(store->spare, store->data, sizeof store->spare);
    if (bytes > most_bytes)
        store_drop_spare(store, device);
}

// Afterwards data[i] stands for position i of the job.
uint64_t store_make_room(Store *store, const Device *device, const Job *job) {
    Kept arranged[KEPT_DATA] = {0};
    uint64_t lacking = 0;
    snapshot_free(&store->snapshot);
    for (int position = 0; position <= job->buffer_count; position++) {
        Kept *kept = &arranged[position];
        *kept = wanted(job, position);
        claim(kept, store->data);
        claim(kept, store->spare);
        lacking += kept->complete ? 0 : kept->size;
    }
    if (!job->replay)
        remake_release(&store->remake);
    set_aside(store, device,
              job->replay ? SMALL_CAPTURE_BYTES
                          : (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / SPARE_SHARE);
    memcpy(store->data, arranged, sizeof arranged);
    if (store->output.size != output_bytes(job)) {
        free(store->output.data);
        store->output = (Kept){.size = output_bytes(job)};
    }
    return lacking + (store->output.data || device->ops->view ? 0 : store->output.size);
}

static void *room_for(Kept *kept) {
    if (!kept->data && (kept->data = malloc(kept->size)))
        pages_prefer_huge(kept->data, kept->size);
    return kept->data;
}

void *store_output(Store *store) {
    return room_for(&store->output);
}

bool store_data(Store *store, Job *job, Control *control, const double **expected, Error *error) {
    for (int position = 0; position <= job->buffer_count; position++) {
        Kept *kept = &store->data[position];
        if (!kept->size)
            continue;
        if (!room_for(kept))
            return FAIL(error, ERROR_RUN, "out of memory: the host cannot spare %s",
                        label_bytes((double)kept->size).text);
        if (position < job->buffer_count) {
            JobBuffer *buffer = &job->buffers[position];
            buffer->array.data = kept->data;
            control->phase = PHASE_INPUT;
            if (!kept->complete && buffer->captured &&
                !blob_read(job->replay->place.folder, &buffer->captured->contents, 0, kept->data, kept->size, error))
                return false;
            kept->complete = kept->complete || buffer->captured || array_fill(&buffer->array, buffer->fill, control);
        } else {
            Array inputs[MOST_REFERENCE_INPUTS];
            Problem problem = job_problem(job, inputs);
            *expected = problem.expected = kept->data;
            control->phase = PHASE_REFERENCE;
            kept->complete = kept->complete || reference_compute(job->reference, &problem, control);
        }
        if (!kept->complete)
            return FAIL(error, ERROR_STOPPED, "stopped");
    }
    return true;
}

void store_free(Store *store) {
    debug_job_forget(NULL, store);
    free(store->output.data);
    arena_free(&store->remake.arena);
    snapshot_free(&store->snapshot);
    for (int i = 0; i < KEPT_PROGRAMS; i++)
        forget_program(&store->programs[i]);
    for (int i = 0; i < KEPT_DATA; i++) {
        free(store->data[i].data);
        free(store->spare[i].data);
    }
}
