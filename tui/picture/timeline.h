// A result's launches and copies on one axis of time, from which long idle times are cut.
#pragma once
#include "tui/picture/picture.h"

extern const Painter timeline_painter;

typedef enum { WORK_TO_DEVICE, WORK_TO_HOST, WORK_OTHER_COPY, WORK_CHILD, WORK_KERNEL, WORK_KINDS } WorkKind;

typedef struct {
    WorkKind kind;
    int lane;
    double start, time; // microseconds
} Work;

// A segment of time that is drawn to scale.
typedef struct {
    double start, end;
    double place; // of its start, with the segments laid end to end and `gap` between them
} Segment;

enum { MOST_LANES = 33, MOST_SEGMENTS = 6 };

typedef struct {
    Work *works; // by their starts
    int count;
    size_t untimed;
    bool laid_out;           // the result has no starts, so its launches follow one another with no gaps
    int streams[MOST_LANES]; // by lane, rising. The last lane takes all further streams
    int lane_count;
    double totals[WORK_KINDS], total;
    double busy, span; // while anything ran, and from the first start to the last end
    Segment segments[MOST_SEGMENTS];
    int segment_count;
    double gap, length; // as places
} Schedule;

// schedule.c
Schedule schedule_of(Arena *arena, const Result *result);
double schedule_place(const Schedule *schedule, double time);

// child_grids.c. The tree of child launches; false if there are none.
bool child_grids_render(Page *page, const Result *result);
void launch_line_render(Page *page, const LaunchRecord *launch, size_t count); // adds to the open line
