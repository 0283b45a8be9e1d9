// The counting observer. It follows each warp through the basic blocks; counters_access.c takes its accesses.
#include "profiler/counters.h"

#include <stdlib.h>

enum { NOMINAL_MISS_CYCLES = 300, NOMINAL_UNPAIRED_CYCLES = 300, NOMINAL_LINK_CYCLES = 2400 };
enum { SLOW_DIVISION_CYCLES = 220 };

static Tally tally_new(const SimProgram *program) {
    return (Tally){.sites = must(calloc(program->site_count + 1, sizeof(AccessCounts))),
                   .basic_blocks = must(calloc((size_t)program->basic_block_count + 1, sizeof(BasicBlockCounts)))};
}

static void tally_free(Tally *tally) {
    free(tally->sites);
    free(tally->basic_blocks);
    footprint_free(&tally->footprint);
    arena_free(&tally->relays.arena);
}

static SoloTime sum(SoloTime a, SoloTime b) {
    return (SoloTime){a.cycles + b.cycles, a.misses + b.misses, a.link_misses + b.link_misses, a.unpaired + b.unpaired};
}

static uint64_t nominal_cycles(SoloTime time) {
    return time.cycles + time.misses * NOMINAL_MISS_CYCLES + time.unpaired * NOMINAL_UNPAIRED_CYCLES +
           time.link_misses * NOMINAL_LINK_CYCLES;
}

// Ties are broken, so that the order of the cores does not matter.
SoloTime solo_longer(SoloTime a, SoloTime b) {
    uint64_t first = nominal_cycles(a), second = nominal_cycles(b);
    if (first != second)
        return first > second ? a : b;
    if (a.unpaired != b.unpaired)
        return a.unpaired > b.unpaired ? a : b;
    return a.cycles > b.cycles || (a.cycles == b.cycles && a.misses > b.misses) ? a : b;
}

static void *begin_grid(void *context, const Launch *launch) {
    CountedGrid *grid = must(calloc(1, sizeof *grid));
    grid->analysis = context;
    grid->launch = launch;
    grid->sketch = sketch_of(launch->program, grid->analysis->grid->registers);
    grid->tally = tally_new(launch->program);
    counters_report_occupancy(context, launch);
    return grid;
}

// What a grid did before a fault ended it depends on the host's scheduling, and stays unknown.
static void end_grid(void *state, bool completed) {
    CountedGrid *grid = state;
    if (completed) {
        if (grid->launch->sample)
            footprint_scale(&grid->tally.footprint, &grid->launch->sim->memory);
        TimeParts parts = model_report(grid);
        counters_report(grid, &parts);
    }
    tally_free(&grid->tally);
    free(grid);
}

static void *begin_core(void *state) {
    CountedGrid *grid = state;
    CountingCore *core = must(calloc(1, sizeof *core));
    core->grid = grid;
    core->sketch = grid->sketch;
    core->tally = tally_new(grid->launch->program);
    if (grid->launch->sample)
        core->scaled = tally_new(grid->launch->program);
    core->wavefronts = must(calloc(grid->launch->program->site_count + 1, sizeof *core->wavefronts));
    core->warps_per_block = grid->launch->warps_per_block;
    return core;
}

static void add_counts(const SimProgram *program, Tally *all, const Tally *own, uint64_t times) {
#define X(name) all->sites[i].name += times * own->sites[i].name;
    for (uint32_t i = 0; i < program->site_count; i++) {
        ACCESS_COUNTERS(X)
    }
#undef X
#define X(name) all->traffic.name += times * own->traffic.name;
    TRAFFIC_COUNTERS(X)
#undef X
    for (int i = 0; i < program->basic_block_count; i++) {
        all->basic_blocks[i].runs += times * own->basic_blocks[i].runs;
        all->basic_blocks[i].lanes += times * own->basic_blocks[i].lanes;
        all->basic_blocks[i].diverged += times * own->basic_blocks[i].diverged;
    }
    const SoloTime *time = &own->all_blocks;
    all->all_blocks = sum(all->all_blocks, (SoloTime){times * time->cycles, times * time->misses,
                                                      times * time->link_misses, times * time->unpaired});
}

// The blocks of a sample do not wait for each other, so a core runs them one after the other.
static void scale_block(CountingCore *core, const Block *block) {
    const SimProgram *program = core->grid->launch->program;
    Tally *own = &core->tally;
    add_counts(program, &core->scaled, own, block->weight);
    memset(own->sites, 0, program->site_count * sizeof *own->sites);
    memset(own->basic_blocks, 0, (size_t)program->basic_block_count * sizeof *own->basic_blocks);
    own->traffic = (Traffic){0};
    own->all_blocks = (SoloTime){0};
}

static void end_core(void *state) {
    CountingCore *core = state;
    Tally *all = &core->grid->tally, *own = &core->tally;
    add_counts(core->grid->launch->program, all, core->grid->launch->sample ? &core->scaled : own, 1);
    tally_free(&core->scaled);
    if (all->footprint.count) {
        footprint_merge(&all->footprint, &own->footprint);
    } else {
        all->footprint = own->footprint;
        own->footprint = (Footprint){0};
    }
    relays_merge(&all->relays, &own->relays);
    all->longest_block = solo_longer(all->longest_block, own->longest_block);
    tally_free(own);
    free(core->warps);
    free(core->async);
    table_free(&core->barrier_times);
    free(core->wavefronts);
    free(core);
}

static void begin_block(void *state, const Block *block) {
    CountingCore *core = state;
    core->tally.footprint.weight = block->weight;
    if (block->slot >= core->slot_count) {
        core->slot_count = 2 * block->slot + 1;
        size_t count = (size_t)core->slot_count * (size_t)core->warps_per_block;
        core->warps = must(reallocarray(core->warps, count, sizeof *core->warps));
        if (core->grid->launch->program->is_async)
            core->async = must(reallocarray(core->async, count, sizeof *core->async));
    }
    for (int i = 0; core->async && i < core->warps_per_block; i++)
        core->async[block->slot * core->warps_per_block + i].commits = 0;
    for (const Warp *warp = block->warps; warp < block->warps + core->warps_per_block; warp++)
        *warp_tally(core, warp) =
            (WarpTally){.clock_at_start = warp->cycles, .basic_block = UINT32_MAX, .region = UINT32_MAX};
}

// An exact division calls a slow function for the rare cases. Of these, only a dividend of zero is usual.
static void count_slow_divisions(CountingCore *core, const Warp *warp, WarpTally *own) {
    const BasicBlockSketch *sketch = &core->sketch.basic_blocks[own->basic_block];
    for (const Quotient *quotient = sketch->quotients; quotient < sketch->quotients + sketch->quotient_count;
         quotient++) {
        bool is_slow = false;
        EACH_LANE_IN(lane, own->dividing)
            is_slow |= quotient->is_double ? !(row64(warp, quotient->row)[lane] << 1)
                                           : !(row32(warp, quotient->row)[lane] << 1);
        own->time.cycles += is_slow ? SLOW_DIVISION_CYCLES : 0;
        core->tally.traffic.slow_divisions += is_slow;
    }
    own->dividing = 0;
}

static void end_block(void *state, const Block *block) {
    CountingCore *core = state;
    SoloTime time = {0};
    stages_finish(core);
    for (const Warp *warp = block->warps; warp < block->warps + core->warps_per_block; warp++) {
        WarpTally *own = warp_tally(core, warp);
        if (own->dividing)
            count_slow_divisions(core, warp, own);
        time = solo_longer(time, own->time);
        if (core->sketch.follows_clock)
            time = solo_longer(time, (SoloTime){.cycles = warp->cycles - own->clock_at_start});
    }
    core->tally.all_blocks = sum(core->tally.all_blocks, time);
    core->tally.traffic.squared_lengths += time.cycles / LENGTH_CYCLES * (time.cycles / LENGTH_CYCLES);
    core->tally.longest_block = solo_longer(core->tally.longest_block, time);
    if (core->grid->launch->sample)
        scale_block(core, block);
}

ALWAYS_INLINE void count_run(CountingCore *core, WarpTally *own, uint32_t number, uint32_t mask) {
    const BasicBlockSketch *sketch = &core->sketch.basic_blocks[number];
    core->tally.basic_blocks[number].runs++;
    core->tally.basic_blocks[number].lanes += (uint64_t)__builtin_popcount(mask);
    own->basic_block = number;
    if (sketch->place != REGION_HEAD)
        return;
    own->time.cycles += sketch->cycles;
    if (sketch->is_aside)
        return;
    own->flight = own->region == number ? own->flight + sketch->flight : WHOLE_FLIGHT;
    if (own->flight >= WHOLE_FLIGHT) {
        own->flights = own->flight / WHOLE_FLIGHT;
        own->flight %= WHOLE_FLIGHT;
        own->missed_round = own->unpaired_round = 0;
    }
    own->region = number;
}

// It stays out of line, so that the usual way saves no registers.
VECTORISED static void enter_with_more(CountingCore *core, const Warp *warp, uint32_t number, uint32_t mask) {
    const BasicBlockSketch *sketch = &core->sketch.basic_blocks[number];
    WarpTally *own = warp_tally(core, warp);
    if (own->dividing)
        count_slow_divisions(core, warp, own);
    if (sketch->stages.step || own->stage.is_ragged)
        stages_enter(core, warp, number, mask);
    if (sketch->wait_head)
        own->repeats = !(mask & ~own->waiting);
    own->waiting = sketch->waits ? own->waiting | mask : own->waiting & ~mask;
    own->muted = sketch->waits && own->repeats && !sketch->wait_work;
    if (own->muted)
        return;
    own->dividing = sketch->quotient_count ? mask : 0;
    if (sketch->settles && sketch->place == REGION_HEAD) {
        own->time = sum(own->time, own->pending);
        own->pending = (SoloTime){0};
    }
    count_run(core, own, number, mask);
}

VECTORISED static void enter_basic_block(void *state, const Warp *warp, uint32_t number, uint32_t mask) {
    CountingCore *core = state;
    WarpTally *own = warp_tally(core, warp);
    if (!core->sketch.basic_blocks[number].is_plain || own->waiting | own->dividing || own->stage.is_ragged)
        enter_with_more(core, warp, number, mask);
    else
        count_run(core, own, number, mask);
}

// Lanes that a barrier or a call has held up go on without a new basic block, so the branch itself must say where it
// is.
static void diverge(void *state, const Warp *warp, const Insn *branch, uint32_t taken) {
    (void)taken;
    CountingCore *core = state;
    const SimProgram *program = core->grid->launch->program;
    uint32_t number = warp_tally(core, warp)->basic_block, at = (uint32_t)(branch - program->code);
    while (program->basic_blocks[number].entry > at)
        number--;
    while (number + 1 < (uint32_t)program->basic_block_count && program->basic_blocks[number + 1].entry <= at)
        number++;
    core->tally.basic_blocks[number].diverged += !core->sketch.basic_blocks[number].waits;
}

// All leave a barrier when the last has come.
static void pass_barrier(void *state, const Block *block, uint32_t warps, uint32_t number) {
    (void)number;
    WarpTally *all = warp_tally(state, block->warps);
    SoloTime last = {0};
    EACH_LANE_IN(i, warps)
        if (all[i].time.cycles > last.cycles || all[i].time.misses > last.misses ||
            all[i].time.link_misses > last.link_misses || all[i].time.unpaired > last.unpaired)
            last = solo_longer(last, all[i].time);
    EACH_LANE_IN(i, warps)
        all[i].time = last;
}

const SimObserver counters_observer = {.grid_begin = begin_grid,
                                       .grid_end = end_grid,
                                       .core_begin = begin_core,
                                       .core_end = end_core,
                                       .block_begin = begin_block,
                                       .block_end = end_block,
                                       .basic_block = enter_basic_block,
                                       .diverged = diverge,
                                       .access = counters_access,
                                       .access_for = counters_access_for,
                                       .barrier = pass_barrier,
                                       .committed = counters_commit,
                                       .awaited = counters_await,
                                       .tracked = counters_track,
                                       .released = counters_release,
                                       .acquired = counters_acquire};
