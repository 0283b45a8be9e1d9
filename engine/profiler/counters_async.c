// What a warp loses by waiting for asynchronous work: a copy is over one wait for memory after it was started.
#include "profiler/counters.h"

static AsyncTimes *times_of(const CountingCore *core, const Warp *warp) {
    return &core->async[warp->block->slot * core->warps_per_block + warp->index];
}

static SoloTime after_copy(CountingCore *core, const Warp *warp) {
    SoloTime time = warp_tally(core, warp)->time;
    time.misses++;
    time.unpaired++;
    core->tally.traffic.waits++;
    return time;
}

void counters_commit(void *state, const Warp *warp, const Insn *insn, uint32_t mask) {
    (void)mask;
    AsyncTimes *times = times_of(state, warp);
    if (insn->async == ASYNC_COPY)
        times->over[times->commits++ % KNOWN_GROUPS] = after_copy(state, warp);
}

void counters_await(void *state, const Warp *warp, const Insn *insn, uint32_t mask) {
    (void)mask;
    const AsyncTimes *times = times_of(state, warp);
    WarpTally *own = warp_tally(state, warp);
    if (insn->async == ASYNC_COPY && insn->mode < times->commits && insn->mode < KNOWN_GROUPS)
        own->time = solo_longer(own->time, times->over[(times->commits - 1 - insn->mode) % KNOWN_GROUPS]);
}

// The time of the last arrival. The barriers of one storage for blocks stay where they are from block to block.
static SoloTime *time_at(CountingCore *core, const Mbarrier *barrier) {
    struct {
        uint64_t block;
        SoloTime time;
    } *known = table_get(&core->barrier_times, barrier->state ? (uintptr_t)barrier->state : (uintptr_t)barrier->owner,
                         sizeof *known);
    if (known->block != barrier->owner->index)
        known->time = (SoloTime){0};
    known->block = barrier->owner->index;
    return &known->time;
}

void counters_track(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier) {
    (void)insn, (void)mask;
    SoloTime *time = time_at(state, barrier);
    *time = solo_longer(*time, after_copy(state, warp));
}

void counters_release(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier) {
    (void)insn, (void)mask;
    SoloTime *time = time_at(state, barrier);
    *time = solo_longer(*time, warp_tally(state, warp)->time);
}

void counters_acquire(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier) {
    (void)insn, (void)mask;
    WarpTally *own = warp_tally(state, warp);
    own->time = solo_longer(own->time, *time_at(state, barrier));
}
