// A launch as one sequence of steps: its groups of blocks in their order, on one core, so that it is the same each
// time. Going back is running a group again from a checkpoint, once what it has written to global memory is undone.
#pragma once
#include "debug/checkpoints.h"

enum { MOST_BLOCK_STEPS = 20 * 1000 * 1000 };

// What a register or a local variable holds until it is given a value.
#define UNSET_BITS 0xcdcdcdcdcdcdcdcdU

typedef struct Timeline Timeline;

// All are optional. The first is called before each step, and with no `insn` at the end of a group.
typedef struct {
    void (*step)(Timeline *timeline, void *context);
    void (*access)(Timeline *timeline, void *context, const AccessEvent *event);
    void (*barrier)(Timeline *timeline, void *context, const Block *block, bool of_cluster); // all have come to it
    void (*called)(Timeline *timeline, void *context, const CallEvent *call);
    void (*shuffled)(Timeline *timeline, void *context, const Insn *insn, uint32_t mask, const uint8_t *sources);
} Visitor;

struct Timeline {
    DebugCode code;
    DeviceLaunch launch;
    SimRun run;
    Shape group; // in blocks
    Focus focus;
    uint64_t done;             // memory is as so many groups have left it
    SimProgram *quicker;       // the optimised build, if that is to run those
    UndoLog of_done, of_visit; // what it held before those, and before the visit
    Checkpoints checkpoints;
    bool has_checkpoints; // false if the kernel changes what they do not hold
    // During a visit.
    const Visitor *visitor;
    void *context;
    bool stops; // a visitor sets this
    Moment now;
    int running;        // blocks of the group
    const Block *block; // the one in focus, if it is among them
    const Warp *warp;   // whose active lanes are about to run `insn`
    const Insn *insn;
    bool focus_runs, focus_arrives; // the thread in focus is among them, and begins a line with it
    bool is_after_step; // the moment that is looked at is just after a step, and the next one is told for it
    History *history;
    uint64_t began;           // the time of the checkpoint that it began at, or 0
    uint64_t next_checkpoint; // is due at that time
    // After a visit that has met a fault, or a block that does not end.
    bool is_cut;
    Moment cut_at;
    Focus cut_focus;
    Error failure;
};

Shape timeline_cluster(const SimProgram *program); // of one block, if the kernel names none
void timeline_open(Timeline *timeline, const DeviceLaunch *launch, SimRun run, const char *const *texts, int count);
void timeline_close(Timeline *timeline);

void timeline_run_up_to(Timeline *timeline, uint64_t group); // memory is then as the groups before that one leave it

void timeline_drop_quicker(Timeline *timeline); // the debug build runs all blocks from now on

// Runs the first of those groups, or all if they are few, and moves `first` past them. False after a fault.
bool timeline_run_some(const Timeline *timeline, SimProgram *program, const SimRun *run, uint64_t *first, uint64_t end,
                       Error *error);

// Runs step by step from that moment or an earlier one of its group, up to the group `end`, and undoes that. False if
// the user has stopped it.
bool timeline_visit(Timeline *timeline, Moment from, uint64_t end, const Visitor *visitor, void *context);

// Calls `look` at that moment. The one after all groups is the end of the launch. False if it never comes.
bool timeline_look(Timeline *timeline, Moment moment, void (*look)(Timeline *timeline, void *context), void *context);

static inline uint64_t timeline_groups(const Timeline *timeline) {
    return (uint64_t)(shape_volume(timeline->launch.grid) / shape_volume(timeline->group));
}

uint64_t timeline_group_of(const Timeline *timeline, Focus focus);

static inline uint64_t timeline_focus_group(const Timeline *timeline) {
    return timeline_group_of(timeline, timeline->focus);
}

static inline bool timeline_has_thread(const Timeline *timeline, Focus focus) {
    return focus.block < (uint64_t)shape_volume(timeline->launch.grid) &&
           focus.thread < shape_volume(timeline->launch.block);
}

static inline size_t timeline_group_warps(const Timeline *timeline) {
    return (size_t)(shape_volume(timeline->group) * ((shape_volume(timeline->launch.block) - 1) / WARP_SIZE + 1));
}

static inline size_t warp_in_group(const Warp *warp) { // less than that
    return (size_t)warp->block->slot * (size_t)warp->executor->launch->warps_per_block + (size_t)warp->index;
}

static inline Focus focus_of_lane(const Warp *warp, uint32_t lane) {
    return (Focus){warp->block->index, (uint32_t)warp_thread(warp, lane)};
}

// Visits that moment's group. The end of the launch is seen at the end of its last group.
bool timeline_visit_moment(Timeline *timeline, Moment moment, bool from_start, const Visitor *visitor, void *context);

static inline uint32_t timeline_focus_lane(const Timeline *timeline) {
    return timeline->focus.thread % WARP_SIZE;
}

// During a visit. The first is NULL in another group, and the second for a lane that has ended.
const Warp *timeline_focus_warp(const Timeline *timeline);
const Insn *timeline_lane_at(const Timeline *timeline, uint32_t lane);
// The nearest that is on a line of the user's. Just after a step, a lane is still on the line that it has run last.
const Insn *timeline_lane_shown(const Timeline *timeline, uint32_t lane);
