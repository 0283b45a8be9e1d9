#include "tui/picture/timeline.h"

#include <math.h>
#include <stdlib.h>

// Idle time beyond this share of the busy time is cut, and leaves a gap of that share of what is drawn.
static const double LONG_IDLE = 0.5, GAP = 0.04;

static WorkKind kind_of(const CopyRecord *copy) {
    return copy->kind == COPY_HOST_TO_DEVICE   ? WORK_TO_DEVICE
           : copy->kind == COPY_DEVICE_TO_HOST ? WORK_TO_HOST
                                               : WORK_OTHER_COPY;
}

static void add_work(Schedule *schedule, WorkKind kind, Activity activity) {
    Work work = {kind, activity.stream, schedule->laid_out ? schedule->total : activity.start_us, activity.time_us};
    if (work.time <= 0 || !(schedule->laid_out || activity.has_start)) {
        schedule->untimed++;
        return;
    }
    schedule->works[schedule->count++] = work;
    schedule->totals[work.kind] += work.time;
    schedule->total += work.time;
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
    Schedule schedule = {.laid_out = !result->is_program};
    schedule.works = ARENA_NEW(arena, Work, result->launches.count + result->copies.count);
    for (size_t i = 0; i < result->launches.count; i++)
        add_work(&schedule, result->launches.items[i].depth ? WORK_CHILD : WORK_KERNEL,
                 result->launches.items[i].activity);
    for (size_t i = 0; i < result->copies.count; i++)
        add_work(&schedule, kind_of(&result->copies.items[i]), result->copies.items[i].activity);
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
