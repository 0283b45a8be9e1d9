// The observer for grading: how much the single threads of a grid do. A loop that only waits runs no instructions here,
// but its atomics count, since a lock that tries again and again shows in them.
#include "observe/observers.h"
#include "profiler/instances.h"
#include "profiler/own_inputs.h"
#include "profiler/prefetch.h"
#include "profiler/sketch.h"

#include <stdlib.h>

typedef enum { INSTRUCTIONS, LOADS, STORES, SHARED_BYTES, ROUND_BYTES, ATOMICS, MEASURES } Measure;

typedef struct {
    uint64_t counts[MEASURES][WARP_SIZE];
    uint64_t bytes_at_meeting[WARP_SIZE]; // its SHARED_BYTES when the lane last met others
    bool waits;
} WarpWork;

typedef struct {
    uint64_t most[MEASURES], all_instructions, all_loads, masks_in_branches, unvoted_writes;
    Prefetched prefetched;
    uint64_t block, thread, loads; // of the first thread with the most instructions
} Work;

typedef struct {
    Arena arena;
    const Analysis *analysis;
    const Launch *launch;
    Sketch sketch;
    Work work;
    const bool *has_own_input; // by site
    _Atomic bool *entered;     // by basic block, but only for the first of a function that is called
} WatchedGrid;

typedef struct {
    WatchedGrid *grid;
    Work work;
    WarpWork *warps;      // by the block's slot, then the warp
    Prefetch *prefetches; // by the block's slot
    int slot_count;
} Core;

static WarpWork *work_of(const Core *core, const Warp *warp) {
    return &core->warps[warp->block->slot * core->grid->launch->warps_per_block + warp->index];
}

static Prefetch *prefetch_of(const Core *core, const Block *block) {
    return &core->prefetches[block->slot];
}

static void raise_to(uint64_t *most, uint64_t value) {
    *most = value > *most ? value : *most;
}

static void add_work(Work *to, const Work *other) {
    uint64_t own = to->most[INSTRUCTIONS], others = other->most[INSTRUCTIONS];
    if (others > own || (others == own && other->block < to->block)) {
        to->block = other->block;
        to->thread = other->thread;
        to->loads = other->loads;
    }
    for (Measure measure = 0; measure < MEASURES; measure++)
        raise_to(&to->most[measure], other->most[measure]);
    raise_to(&to->prefetched.bytes, other->prefetched.bytes);
    raise_to(&to->prefetched.batches, other->prefetched.batches);
    to->unvoted_writes += other->unvoted_writes;
    to->all_instructions += other->all_instructions;
    to->all_loads += other->all_loads;
    to->masks_in_branches += other->masks_in_branches;
}

static void *begin_grid(void *context, const Launch *launch) {
    WatchedGrid *grid = must(calloc(1, sizeof *grid));
    grid->analysis = context;
    grid->launch = launch;
    grid->sketch = sketch_of(launch->program, grid->analysis->grid->registers);
    grid->has_own_input = own_inputs_find(&grid->arena, launch->program);
    grid->entered = ARENA_NEW(&grid->arena, _Atomic bool, launch->program->basic_block_count);
    return grid;
}

static void end_grid(void *state, bool completed) {
    WatchedGrid *grid = state;
    const Work *work = &grid->work;
    ThreadCounts counts = {.thread_instructions = work->most[INSTRUCTIONS],
                           .thread_loads = work->most[LOADS],
                           .thread_stores = work->most[STORES],
                           .thread_shared_bytes = work->most[SHARED_BYTES],
                           .thread_round_bytes = work->most[ROUND_BYTES],
                           .thread_atomics = work->most[ATOMICS],
                           .all_instructions = work->all_instructions,
                           .all_loads = work->all_loads,
                           .all_masks_in_branches = work->masks_in_branches,
                           .all_unvoted_writes = work->unvoted_writes,
                           .prefetched_bytes = work->prefetched.bytes,
                           .copy_batches = work->prefetched.batches,
                           .busiest_block = work->block,
                           .busiest_thread = work->thread,
                           .busiest_loads = work->loads};
    instances_count(grid->launch->program, &counts);
    for (int i = 0; i < grid->launch->program->basic_block_count; i++)
        counts.functions += grid->entered[i];
    if (completed)
        grid->analysis->grid->threads = pool_share(&grid->analysis->analysed->grids.pool, &counts, sizeof counts);
    arena_free(&grid->arena);
    free(grid);
}

static void *begin_core(void *state) {
    Core *core = must(calloc(1, sizeof *core));
    core->grid = state;
    return core;
}

static void end_core(void *state) {
    Core *core = state;
    add_work(&core->grid->work, &core->work);
    for (int slot = 0; slot < core->slot_count; slot++)
        prefetch_end(&core->prefetches[slot]); // of a block that was stopped
    free(core->prefetches);
    free(core->warps);
    free(core);
}

static void begin_block(void *state, const Block *block) {
    Core *core = state;
    size_t warps = (size_t)core->grid->launch->warps_per_block;
    if (block->slot >= core->slot_count) {
        const int before = core->slot_count;
        core->slot_count = 2 * block->slot + 1;
        core->prefetches = must(reallocarray(core->prefetches, (size_t)core->slot_count, sizeof(Prefetch)));
        memset(core->prefetches + before, 0, (size_t)(core->slot_count - before) * sizeof(Prefetch));
        core->warps = must(reallocarray(core->warps, (size_t)core->slot_count * warps, sizeof(WarpWork)));
    }
    memset(work_of(core, block->warps), 0, warps * sizeof(WarpWork));
    if (core->grid->launch->program->is_async)
        prefetch_begin(prefetch_of(core, block), (int)warps);
}

static void end_block(void *state, const Block *block) {
    Core *core = state;
    add_work(&core->work, &(Work){.block = block->index, .prefetched = prefetch_end(prefetch_of(core, block))});
    for (int thread = 0; thread < core->grid->launch->warps_per_block * WARP_SIZE; thread++) {
        const WarpWork *warp = work_of(core, &block->warps[thread / WARP_SIZE]);
        Work own = {.block = block->index, .thread = (uint64_t)thread};
        for (Measure measure = 0; measure < MEASURES; measure++)
            own.most[measure] = warp->counts[measure][thread % WARP_SIZE];
        own.all_instructions = own.most[INSTRUCTIONS];
        own.all_loads = own.loads = own.most[LOADS];
        add_work(&core->work, &own);
    }
}

static void count(WarpWork *warp, Measure measure, uint32_t mask, uint64_t amount) {
    EACH_LANE_IN(lane, mask)
        warp->counts[measure][lane] += amount;
}

// Where only some lanes ask for the active mask, it tells them how the others have decided, as a vote does.
static uint64_t masks_in_branch(const BasicBlock *basic_block, bool is_whole_warp) {
    uint64_t masks = 0;
    for (int i = basic_block->first; i < basic_block->end; i++) {
        const PtxStatement *statement = &basic_block->function->statements[i];
        masks += (!is_whole_warp || statement->guard) && text_starts(statement->opcode, "activemask");
    }
    return masks;
}

static void enter_basic_block(void *state, const Warp *warp, uint32_t number, uint32_t mask) {
    Core *core = state;
    const BasicBlock *basic_block = &core->grid->launch->program->basic_blocks[number];
    const BasicBlockSketch *sketch = &core->grid->sketch.basic_blocks[number];
    WarpWork *work = work_of(core, warp);
    core->work.masks_in_branches += masks_in_branch(basic_block, mask == warp->live);
    if (basic_block->first == 0 && !basic_block->function->is_kernel && !core->grid->entered[number])
        core->grid->entered[number] = true;
    work->waits = sketch->waits && !sketch->wait_work;
    if (!work->waits)
        count(work, INSTRUCTIONS, mask, (uint64_t)(basic_block->end - basic_block->first));
}

static void count_shared_load(WarpWork *warp, const AccessEvent *event) {
    count(warp, SHARED_BYTES, event->mask, event->size);
    EACH_LANE_IN(lane, event->mask)
        raise_to(&warp->counts[ROUND_BYTES][lane], warp->counts[SHARED_BYTES][lane] - warp->bytes_at_meeting[lane]);
}

static void take_access(void *state, const AccessEvent *event) {
    Core *core = state;
    WarpWork *work = work_of(core, event->warp);
    if (core->grid->launch->program->is_async)
        prefetch_access(prefetch_of(core, event->warp->block), event);
    if (event->space == PTX_SHARED && core->grid->has_own_input[event->insn->site])
        core->work.unvoted_writes += (uint64_t)__builtin_popcount(event->mask);
    if (event->access == ACCESS_ATOMIC)
        count(work, ATOMICS, event->mask, !core->grid->analysis->sites[event->insn->site].keeps_value);
    else if (event->space == PTX_GLOBAL && !work->waits)
        count(work, event->access == ACCESS_READ ? LOADS : STORES, event->mask, 1);
    else if (event->space == PTX_SHARED && event->access == ACCESS_READ && !work->waits)
        count_shared_load(work, event);
}

static void take_exchange(void *state, const Warp *warp, const Insn *insn, uint32_t mask) {
    (void)insn;
    WarpWork *work = work_of(state, warp);
    EACH_LANE_IN(lane, mask)
        work->bytes_at_meeting[lane] = work->counts[SHARED_BYTES][lane];
}

static void take_barrier(void *state, const Block *block, uint32_t warps, uint32_t number) {
    (void)number;
    EACH_LANE_IN(index, warps)
        take_exchange(state, &block->warps[index], NULL, ALL_LANES);
    prefetch_barrier(prefetch_of(state, block), warps);
}

static void take_commit(void *state, const Warp *warp, const Insn *insn, uint32_t mask) {
    prefetch_commit(prefetch_of(state, warp->block), warp, insn, mask);
}

static void take_await(void *state, const Warp *warp, const Insn *insn, uint32_t mask) {
    prefetch_await(prefetch_of(state, warp->block), warp, insn, mask);
}

static void take_track(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier) {
    prefetch_track(prefetch_of(state, warp->block), warp, insn, mask, barrier);
}

static void take_acquire(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier) {
    (void)insn, (void)mask;
    prefetch_acquire(prefetch_of(state, warp->block), warp, barrier);
}

const SimObserver threads_observer = {.grid_begin = begin_grid,
                                      .grid_end = end_grid,
                                      .core_begin = begin_core,
                                      .core_end = end_core,
                                      .block_begin = begin_block,
                                      .block_end = end_block,
                                      .basic_block = enter_basic_block,
                                      .access = take_access,
                                      .barrier = take_barrier,
                                      .exchange = take_exchange,
                                      .committed = take_commit,
                                      .awaited = take_await,
                                      .tracked = take_track,
                                      .acquired = take_acquire};
