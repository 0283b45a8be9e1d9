// What the simulator tells those who watch a launch. Events are read-only and warp-wide, and observers own their state.
#pragma once
#include "sim/access.h"

// How the lanes of an access lie. Only the first kind may lack some. In the last two, within each eight lanes, each is
// right after the one before, or all are at one address.
typedef enum { LANES_SOME, LANES_ALL, LANES_IN_EIGHTS, LANES_SAME_IN_EIGHTS, LANES_KINDS } LaneLayout;

// A load, a store or an atomic that has passed the bounds check and is about to be done. Its lanes point into one
// window: an instruction whose lanes spread over several is told in several parts.
typedef struct {
    const Warp *warp;
    const Insn *insn;
    Access access;
    PtxSpace space; // never generic; constant memory is global if it was reached through a generic address
    uint32_t mask, size;
    LaneLayout layout;
    bool contiguous; // all 32 lanes, each right after the one before
    bool continues;  // another part of this execution has been told
    Window window;   // the allocation or the shared array
    uint64_t start;  // a lane's bytes begin at start + offset[lane] in the window
    const uint32_t *offset;
    uint64_t ahead;   // a guess at a later start, within the window, for prefetching
    uint64_t pattern; // a core's events with the same number have the same site, mask and offsets; 0 is no number
    uint32_t issuer;  // if the lanes are only pieces of what one lane has asked for, that lane plus 1: see sim/pieces.h
} AccessEvent;

typedef struct {
    const Block *owner;
    uint64_t *state; // NULL stands for the barrier of the cluster that `owner` leads
} Mbarrier;

// A lane enters a function, or returns from it. Frames are offsets into its stack.
typedef struct {
    const Warp *warp;
    uint32_t lane;
    const Insn *site;
    const SimFunction *callee;
    uint32_t caller_frame, callee_frame;
    bool returns;
    bool restores_registers; // the callee's, on the return from a recursive call
} CallEvent;

// One row of a copy or a memset that a kernel has asked for, once it is done. `from` is 0 for a memset.
typedef struct {
    const PtxStatement *source;
    GridOrigin origin;
    int depth;
    uint64_t row, to, from, size;
    const uint8_t *stored;
} TransferEvent;

static inline uint64_t event_offset(const AccessEvent *event, uint32_t lane) {
    return event->start + event->offset[lane];
}

// A shared address keeps its bank in its low bits.
static inline uint64_t event_address(const AccessEvent *event, uint32_t lane) {
    return event->window.address + event_offset(event, lane);
}

typedef void AccessHandler(void *core, const AccessEvent *event);

// Any of these but the first may be NULL. A grid's cores run at the same time, from core_begin to core_end, and each
// may have several blocks under way: they differ in Block.slot.
struct SimObserver {
    void *(*grid_begin)(void *context, const Launch *launch); // NULL to hear no more of this grid
    void (*grid_end)(void *grid, bool completed);
    void (*transferred)(void *context, const TransferEvent *event); // between grids
    void *(*core_begin)(void *grid);                                // with none, the core's state is the grid's
    void (*core_end)(void *core);                                   // for one core at a time
    void (*block_begin)(void *core, const Block *block);
    void (*block_end)(void *core, const Block *block);
    void (*basic_block)(void *core, const Warp *warp, uint32_t number, uint32_t mask); // lanes enter a BasicBlock
    void (*diverged)(void *core, const Warp *warp, const Insn *branch, uint32_t taken);
    AccessHandler *access;
    // Asked with the first event of a plain load or store that names its space, whenever its route (sim/route.h) has
    // come to another window. The answer hears of that event and the later ones, in place of `access`, and may be NULL.
    AccessHandler *(*access_for)(void *core, const AccessEvent *event);
    void (*polled)(void *core, const Warp *warp); // the last access, a volatile load or an atomic, has its answer
    void (*fence)(void *core, const Warp *warp, const Insn *insn, uint32_t mask);
    void (*launched)(void *core, const Warp *warp, uint32_t lane, uint64_t child);    // as GridOrigin.number
    void (*barrier)(void *core, const Block *block, uint32_t warps, uint32_t number); // about to let them through
    void (*exchange)(void *core, const Warp *warp, const Insn *insn, uint32_t mask);  // the lanes have met
    // The lanes close a group of the instruction's AsyncKind, or have waited for all groups but the last `mode`.
    void (*committed)(void *core, const Warp *warp, const Insn *insn, uint32_t mask);
    void (*awaited)(void *core, const Warp *warp, const Insn *insn, uint32_t mask);
    // The barrier's phase is to end only after the lanes' work of that kind; they arrive; they have seen a phase end.
    void (*tracked)(void *core, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier);
    void (*released)(void *core, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier);
    void (*acquired)(void *core, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier);
    bool (*follows)(void *core, const Warp *warp); // asked as a block begins
    // These three come only from a warp that an observer follows, from a warp's first shuffle that reads a lane that
    // takes no part, or from a load at which an observer asks for them, and until the warp ends.
    // `sources` has the lane that each one has read, and `absent` the readers whose source took no part.
    void (*shuffled)(void *core, const Warp *warp, const Insn *insn, uint32_t mask, const uint8_t *sources,
                     uint32_t absent);
    void (*called)(void *core, const CallEvent *call);
    void (*step)(void *core, const Warp *warp, const Insn *insn); // the active lanes are about to run it
    bool outlasts_faults;                                         // it only shows what happens, and judges nothing
    void (*faulted)(void *core, const Warp *warp, const Insn *insn, uint32_t lane, const char *kind);
};

#define OBSERVE(executor, event, ...)                                                                                  \
    do {                                                                                                               \
        const Executor *teller = (executor);                                                                           \
        for (int nth = 0; nth < teller->watcher_count; nth++)                                                          \
            if (teller->watchers[nth].observer->event)                                                                 \
                teller->watchers[nth].observer->event(teller->watchers[nth].state, __VA_ARGS__);                       \
    } while (0)

SimHandler op_basic_block;
void observers_begin_grid(Launch *launch);
void observers_end_grid(Launch *launch, bool completed);
void observers_begin_core(Executor *executor);
void observers_end_core(Executor *executor);
void observers_begin_block(Executor *executor, Block *block);
// What follows a fault is no evidence of anything, so most observers hear only core_end and grid_end after one.
void observers_mute(Executor *executor);
static inline void observers_trace_from(const AccessEvent *load) {
    Warp *warp = &load->warp->block->warps[load->warp->index];
    warp->trace_asked = !warp->traced;
}
static inline void observers_end_launch(const Warp *warp) { // soon, and with no fault
    warp->executor->launch->ending = true;
}
static inline void observers_halt(const Warp *warp) { // as it hears of a step: at once, and before that step
    warp->block->warps[warp->index].turn = TURN_FAULTED;
    observers_end_launch(warp);
}
void observe_scattered(const Warp *warp, const Insn *insn, uint32_t mask, Access access); // lanes in bounds only
