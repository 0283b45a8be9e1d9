#include "exec/timing.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    double start, end;
} Interval;

static int by_start(const void *a, const void *b) {
    double first = ((const Interval *)a)->start, second = ((const Interval *)b)->start;
    return (first > second) - (first < second);
}

double timing_busy(const Launches *launches, const Copies *copies) {
    size_t count = launches->count + copies->count;
    Interval *intervals = must(calloc(count + 1, sizeof *intervals));
    bool known = true;
    for (size_t i = 0; i < count; i++) {
        Activity work = i < launches->count ? launches->items[i].activity : copies->items[i - launches->count].activity;
        known &= work.has_start;
        intervals[i] = (Interval){work.start_us, work.start_us + work.time_us};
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
