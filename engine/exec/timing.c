#include "exec/timing.h"

#include "base/arena.h"
#include "base/json.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    double start, end;
} Interval;

static int by_start(const void *a, const void *b) {
    double first = ((const Interval *)a)->start, second = ((const Interval *)b)->start;
    return (first > second) - (first < second);
}

double timing_busy(const json_t *launches, const json_t *copies) {
    size_t launch_count = json_array_size(launches), count = launch_count + json_array_size(copies);
    Interval *intervals = must(calloc(count + 1, sizeof *intervals));
    bool known = true;
    for (size_t i = 0; i < count; i++) {
        const json_t *work = i < launch_count ? json_array_get(launches, i) : json_array_get(copies, i - launch_count);
        double start = json_number_at(work, "start_us");
        known &= json_is_number(json_object_get(work, "start_us"));
        intervals[i] = (Interval){start, start + json_number_at(work, "time_us")};
    }
    qsort(intervals, count, sizeof *intervals, by_start);
    double busy = 0, reached = 0;
    for (size_t i = 0; i < count; i++) {
        busy += fmax(intervals[i].end - fmax(intervals[i].start, reached), 0);
        reached = fmax(reached, intervals[i].end);
    }
    free(intervals);
    return known ? busy : 0;
}
