#include "report/launch.h"

#include "report/fields.h"

#include <stdlib.h>

enum { LARGEST_BLOCK = 1024 };

static const Field line_fields[] = {
    FIELD(CountedLine, file, .zero = ZERO_IS_VALUE),
    FIELD(CountedLine, line, .least = 1, .most = INT32_MAX),
    FIELD(CountedLine, counters, .record = &line_counters_type),
    FIELD(CountedLine, time_us, .zero = ZERO_IS_ABSENT, .most = MOST_TIME),
};
static const RecordType line_type = RECORD_TYPE(CountedLine, line_fields);

#define X(name) FIELD(ThreadCounts, name, .most = 0x1p63),
static const Field thread_fields[] = {THREAD_COUNTS(X) FIELD(ThreadCounts, template_lines, .zero = ZERO_IS_ABSENT)};
#undef X
const RecordType thread_counts_type = RECORD_TYPE(ThreadCounts, thread_fields);

static const Field origin_fields[] = {
    FIELD(CountersOrigin, backend, .zero = ZERO_IS_VALUE),
    FIELD(CountersOrigin, params, .zero = ZERO_IS_NULL, .never_read = true),
    FIELD(CountersOrigin, grid, .least = 1, .most = INT32_MAX),
    FIELD(CountersOrigin, block, .least = 1, .most = LARGEST_BLOCK),
    FIELD(CountersOrigin, same_size, .zero = ZERO_IS_VALUE),
};
static const RecordType origin_type = RECORD_TYPE(CountersOrigin, origin_fields);

#define WITH_WORK .known = FLAG(LaunchRecord, work.is_known), .most = MOST_COUNT
#define IN_PROGRAM .present = FLAG(LaunchRecord, in_program)

static const Field fields[] = {
    FIELD(LaunchRecord, kernel, .zero = ZERO_IS_VALUE),
    FIELD(LaunchRecord, grid, .least = 1, .most = INT32_MAX),
    FIELD(LaunchRecord, block, .least = 1, .most = LARGEST_BLOCK),
    FIELD(LaunchRecord, shared_bytes, .most = MOST_COUNT),
    FIELD_AS("stream", LaunchRecord, activity.stream, IN_PROGRAM, .most = INT32_MAX),
    FIELD(LaunchRecord, depth, IN_PROGRAM, .most = UINT16_MAX),
    FIELD_AS("start_us", LaunchRecord, activity.start_us, IN_PROGRAM, .known = FLAG(LaunchRecord, activity.has_start),
             .most = MOST_TIME),
    FIELD_AS("time_us", LaunchRecord, activity.time_us, .zero = ZERO_IS_NULL, .most = MOST_TIME),
    FIELD(LaunchRecord, limit, .zero = ZERO_IS_NULL),
    FIELD(LaunchRecord, registers, .zero = ZERO_IS_NULL, .most = UINT16_MAX),
    FIELD(LaunchRecord, occupancy_percent, .zero = ZERO_IS_NULL, .most = 100),
    FIELD(LaunchRecord, occupancy_limit, .zero = ZERO_IS_NULL),
    FIELD(LaunchRecord, is_library_call, .zero = ZERO_IS_ABSENT),
    FIELD(LaunchRecord, sampled, .zero = ZERO_IS_VALUE),
    FIELD(LaunchRecord, idle_sms, .zero = ZERO_IS_ABSENT, .most = UINT16_MAX),
    FIELD_AS("flops", LaunchRecord, work.flops, WITH_WORK),
    FIELD_AS("tensor_flops", LaunchRecord, work.tensor_flops, .zero = ZERO_IS_ABSENT, .most = MOST_COUNT),
    FIELD_AS("fp64_flops", LaunchRecord, work.fp64_flops, .zero = ZERO_IS_ABSENT, .most = MOST_COUNT),
    FIELD_AS("dram_bytes", LaunchRecord, work.dram_bytes, WITH_WORK),
    FIELD(LaunchRecord, counters, .record = &counters_type),
    FIELD(LaunchRecord, lines, .zero = ZERO_IS_NULL, .list = &line_type),
    FIELD(LaunchRecord, instructions, .zero = ZERO_IS_ABSENT, .whole = true, .most = MOST_COUNT),
    FIELD(LaunchRecord, bounds_us, .zero = ZERO_IS_ABSENT, .most = MOST_TIME),
    FIELD(LaunchRecord, threads, .zero = ZERO_IS_ABSENT, .record = &thread_counts_type),
    FIELD(LaunchRecord, counters_from, .zero = ZERO_IS_ABSENT, .record = &origin_type),
};
static const RecordType type = RECORD_TYPE(LaunchRecord, fields);

static LaunchRecord *push(Launches *launches, LaunchRecord launch) {
    launches->items = records_grow(launches->items, launches->count, sizeof launch);
    launches->items[launches->count] = launch;
    return &launches->items[launches->count++];
}

LaunchRecord *launches_add(Launches *launches, const LaunchRecord *launch) {
    LaunchRecord *added = push(launches, *launch);
    record_keep(&type, added, &launches->pool);
    return added;
}

Launches launches_copy(const Launches *launches) {
    Launches copy = {0};
    for (size_t i = 0; i < launches->count; i++)
        launches_add(&copy, &launches->items[i]);
    return copy;
}

void launches_free(Launches *launches) {
    free(launches->items);
    pool_free(&launches->pool);
    *launches = (Launches){0};
}

double launches_time(const Launches *launches) {
    double time = 0;
    for (size_t i = 0; i < launches->count; i++)
        time += launches->items[i].activity.time_us;
    return time;
}

LaunchWork launches_work(const Launches *launches) {
    LaunchWork all = {.is_known = launches->count > 0};
    for (size_t i = 0; i < launches->count; i++) {
        const LaunchWork *work = &launches->items[i].work;
        if (!work->is_known)
            return (LaunchWork){0};
        all.flops += work->flops;
        all.tensor_flops += work->tensor_flops;
        all.fp64_flops += work->fp64_flops;
        all.dram_bytes += work->dram_bytes;
    }
    return all;
}

void launches_note_idle(Launches *launches, int multiprocessors) {
    for (size_t i = 0; i < launches->count; i++) {
        int64_t blocks = shape_volume(launches->items[i].grid);
        bool has_idle = blocks < multiprocessors && !launches->items[i].is_library_call;
        launches->items[i].idle_sms = has_idle ? multiprocessors - (int)blocks : 0;
    }
}

void launch_borrow_counters(LaunchRecord *launch, const LaunchRecord *twin, const CountersOrigin *origin) {
    launch->counters = twin->counters;
    launch->lines = twin->lines;
    launch->work = origin->same_size ? twin->work : (LaunchWork){0}; // which is set against the GPU's time
    launch->counters_from = origin;
}

bool launch_is_like(const LaunchRecord *a, const LaunchRecord *b) {
    return text_is(a->kernel, b->kernel) && shape_is(a->grid, b->grid) && shape_is(a->block, b->block);
}

json_t *launch_json(const LaunchRecord *launch) {
    return record_json(&type, launch);
}

json_t *launches_json(const Launches *launches) {
    return records_json(&type, launches->items, launches->count);
}

bool launch_read(const json_t *json, LaunchRecord *launch, Pool *pool, Error *error) {
    *launch = (LaunchRecord){0};
    if (!record_read(&type, json, launch, pool, error))
        return false;
    if (launch->grid.axis[1] > UINT16_MAX || launch->grid.axis[2] > UINT16_MAX)
        return FAIL_IMPOSSIBLE(error, "grid");
    return shape_volume(launch->block) <= LARGEST_BLOCK || FAIL_IMPOSSIBLE(error, "block");
}

bool launches_read(const json_t *json, Launches *launches, Error *error) {
    for (size_t i = 0; i < json_array_size(json); i++) {
        LaunchRecord launch;
        if (!launch_read(json_array_get(json, i), &launch, &launches->pool, error))
            return false;
        push(launches, launch);
    }
    return true;
}
