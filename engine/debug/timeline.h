// A launch as one sequence of steps: its blocks in their order, on one core, so that it is the same each time. Going
// back is running a block again, once what it has written to global memory is undone.
#pragma once
#include "debug/code.h"
#include "debug/undo_log.h"

enum { MOST_FRAMES = 32, MOST_BLOCK_STEPS = 20 * 1000 * 1000 };

// What a register or a local variable holds until it is given a value.
#define UNSET_BITS 0xcdcdcdcdcdcdcdcdU

// Just before step n of a block the time is 2n, and just after it 2n + 1. A step is one instruction of one warp.
typedef struct {
    uint64_t block, time;
} Moment;

static inline bool moment_is_before(Moment a, Moment b) {
    return a.block != b.block ? a.block < b.block : a.time < b.time;
}

static inline bool moment_is(Moment a, Moment b) {
    return a.block == b.block && a.time == b.time;
}

typedef struct {
    uint64_t block;
    uint32_t thread;
} Focus;

static inline bool focus_is(Focus a, Focus b) {
    return a.block == b.block && a.thread == b.thread;
}

// A lane of the warp in focus.
typedef struct {
    const Insn *last;               // that it has run of the user's lines
    const Insn *calls[MOST_FRAMES]; // that it is in
    int depth;
} LaneHistory;

typedef struct Timeline Timeline;

// All are optional. The first is called before each step, and with no `insn` at the end of a block.
typedef struct {
    void (*step)(Timeline *timeline, void *context);
    void (*access)(Timeline *timeline, void *context, const AccessEvent *event);
    void (*barrier)(Timeline *timeline, void *context);
    void (*called)(Timeline *timeline, void *context, const CallEvent *call);
    void (*shuffled)(Timeline *timeline, void *context, const Insn *insn, uint32_t mask, const uint8_t *sources);
} Visitor;

struct Timeline {
    DebugCode code;
    DeviceLaunch launch;
    SimRun run;
    Focus focus;
    uint64_t done;             // memory is as so many blocks have left it
    SimProgram *quicker;       // the optimised build, if that is to run those
    UndoLog of_done, of_visit; // what it held before those, and before the visit
    // During a visit.
    const Visitor *visitor;
    void *context;
    bool stops; // a visitor sets this
    Moment now;
    const Block *block;
    const Warp *warp; // whose active lanes are about to run `insn`
    const Insn *insn;
    bool focus_runs, focus_arrives;   // the thread in focus is among them, and begins a line with it
    int level;                        // how many of the user's functions it is in
    int lines[MOST_FRAMES];           // that it is on in each
    uint32_t arrived_at[MOST_FRAMES]; // and since when
    LaneHistory lanes[WARP_SIZE];
    uint32_t (*ran_at)[WARP_SIZE]; // by instruction: when those lanes last ran it, or 0
    // After a visit that has met a fault, or a block that does not end.
    bool is_cut;
    Moment cut_at;
    int cut_thread; // -1 if it is none in particular
    Error failure;
};

void timeline_open(Timeline *timeline, const DeviceLaunch *launch, SimRun run, const char *const *texts, int count);
void timeline_close(Timeline *timeline);

void timeline_run_up_to(Timeline *timeline, uint64_t block); // memory is then as the blocks before that one leave it

// Runs the first of those blocks, or all if they are few, and moves `first` past them. False after a fault.
bool timeline_run_some(DeviceLaunch launch, const SimRun *run, uint64_t *first, uint64_t end, Error *error);

// Runs those blocks step by step, and undoes that. False if the user has stopped it.
bool timeline_visit(Timeline *timeline, uint64_t first, uint64_t end, const Visitor *visitor, void *context);

// Calls `look` at that moment. The one after all blocks is the end of the launch. False if it never comes.
bool timeline_look(Timeline *timeline, Moment moment, void (*look)(Timeline *timeline, void *context), void *context);

static inline uint64_t timeline_blocks(const Timeline *timeline) {
    return (uint64_t)shape_volume(timeline->launch.grid);
}

// The end of the launch is seen at the end of its last block.
bool timeline_visit_moment(Timeline *timeline, Moment moment, const Visitor *visitor, void *context);

static inline uint32_t timeline_focus_lane(const Timeline *timeline) {
    return timeline->focus.thread % WARP_SIZE;
}

// During a visit. The first is NULL in another block, and the second for a lane that has ended.
const Warp *timeline_focus_warp(const Timeline *timeline);
const Insn *timeline_lane_at(const Timeline *timeline, uint32_t lane);
const Insn *timeline_lane_shown(const Timeline *timeline, uint32_t lane); // the nearest that is on a line of the user's
