#include "tui/picture/timeline.h"

#include <math.h>
#include <stdlib.h>

// Idle time beyond this share of the busy time is cut, and leaves a gap of that share of what is drawn.
static const double LONG_IDLE = 0.5, GAP = 0.04;

static WorkKind kind_of(const json_t *item) {
    const char *kind = json_text_at(item, "kind");
    if (json_object_get(item, "kernel"))
        return json_number_at(item, "depth") > 0 ? WORK_CHILD : WORK_KERNEL;
    return text_is(kind, "host-to-device")   ? WORK_TO_DEVICE
           : text_is(kind, "device-to-host") ? WORK_TO_HOST
                                             : WORK_OTHER_COPY;
}

static void gather(Schedule *schedule, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        Work work = {kind_of(item), (int)json_number_at(item, "stream"),
                     schedule->laid_out ? schedule->total : json_number_at(item, "start_us"),
                     json_number_at(item, "time_us")};
        if (work.time <= 0 || !(schedule->laid_out || json_is_number(json_object_get(item, "start_us")))) {
            schedule->untimed++;
            continue;
        }
        schedule->works[schedule->count++] = work;
        schedule->totals[work.kind] += work.time;
        schedule->total += work.time;
    }
}

static int by_start(const void *a, const void *b) {
    double first = ((const Work *)a)->start, second = ((const Work *)b)->start;
    return (first > second) - (first < second);
}

static int by_lane(const void *a, const void *b) {
    return ((const Work *)a)->lane - ((const Work *)b)->lane;
}

// Until now `lane` has held the stream's number.
static void assign_lanes(Schedule *schedule) {
    qsort(schedule->works, (size_t)schedule->count, sizeof(Work), by_lane);
    for (Work *work = schedule->works; work < schedule->works + schedule->count; work++) {
        int lanes = schedule->lane_count;
        if (!lanes || (lanes < MOST_LANES && schedule->streams[lanes - 1] != work->lane))
            schedule->streams[schedule->lane_count++] = work->lane;
        work->lane = schedule->lane_count - 1;
    }
}

// Yields how many segments there would be, and keeps those that there is room for.
static int cut(Schedule *schedule, double longest_idle) {
    int count = 0;
    double end = -INFINITY;
    for (const Work *work = schedule->works; work < schedule->works + schedule->count; work++) {
        if (work->start - end > longest_idle && ++count <= MOST_SEGMENTS)
            schedule->segments[count - 1].start = work->start;
        end = fmax(end, work->start + work->time);
        if (count <= MOST_SEGMENTS)
            schedule->segments[count - 1].end = end;
    }
    return count;
}

Schedule schedule_of(Arena *arena, const Result *result) {
    Schedule schedule = {.laid_out = !result->copies};
    schedule.works = ARENA_NEW(arena, Work, json_array_size(result->launches) + json_array_size(result->copies));
    gather(&schedule, result->launches);
    gather(&schedule, result->copies);
    if (!schedule.count)
        return schedule;
    assign_lanes(&schedule);
    qsort(schedule.works, (size_t)schedule.count, sizeof(Work), by_start);
    double end = schedule.works[0].start;
    for (const Work *work = schedule.works; work < schedule.works + schedule.count; work++) {
        schedule.busy += fmax(0, work->start + work->time - fmax(end, work->start));
        end = fmax(end, work->start + work->time);
    }
    schedule.span = end - schedule.works[0].start;
    double longest_idle = fmax(LONG_IDLE * schedule.busy, 1e-3);
    while ((schedule.segment_count = cut(&schedule, longest_idle)) > MOST_SEGMENTS)
        longest_idle *= 2;
    for (int i = 0; i < schedule.segment_count; i++)
        schedule.gap += GAP * (schedule.segments[i].end - schedule.segments[i].start);
    for (Segment *segment = schedule.segments; segment < schedule.segments + schedule.segment_count; segment++) {
        segment->place = segment == schedule.segments ? 0 : schedule.length + schedule.gap;
        schedule.length = segment->place + segment->end - segment->start;
    }
    return schedule;
}

double schedule_place(const Schedule *schedule, double time) {
    const Segment *segment = schedule->segments + schedule->segment_count - 1;
    while (segment > schedule->segments && segment->start > time)
        segment--;
    return segment->place + time - segment->start;
}
