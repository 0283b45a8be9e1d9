// Finds __syncthreads that not all of a block's threads come to. Threads that have simply exited do not count.
//
// A thread has gone round a barrier if, since the block last met, it has entered one of the barrier's joins more often
// than a thread that waits there.
#include "observe/observers.h"
#include "sanitizer/joins.h"
#include "sanitizer/violations.h"
#include "sim/fault.h"
#include "sim/operands.h"

#include <stdlib.h>

enum { COUNTED_PASSES = 4 };

// The lanes of a warp that have entered a basic block at least once, at least twice, and so on.
typedef struct {
    uint32_t lanes[COUNTED_PASSES];
} Passes;

typedef struct {
    const Insn *insn;
    JoinList joins;
} Barrier;

typedef struct {
    const Launch *launch;
    Joins joins;
    Barrier *barriers; // those that have joins
    int barrier_count;
    int *counter_of; // by basic block, from 1; 0 for one that is no join
    int counter_count;
} GridState;

typedef struct {
    Passes *passes; // by counter, then by warp
    bool counted;   // some of them are not zero
    bool diverged;  // from then on the block's barriers are out of step, and tell nothing more
} BlockState;

typedef struct {
    const GridState *grid;
    BlockState *blocks; // by slot
    int block_count;
    Violations violations;
    Arena arena;
} CoreState;

static void end_grid(void *state, bool completed) {
    (void)completed;
    joins_free(&((GridState *)state)->joins);
    free(state);
}

static void *begin_grid(void *context, const Launch *launch) {
    (void)context;
    const SimProgram *program = launch->program;
    GridState *grid = must(calloc(1, sizeof *grid));
    *grid = (GridState){.launch = launch, .joins = {.program = program}};
    Arena *arena = &grid->joins.arena;
    int barriers = 0;
    for (const Insn *insn = program->code; insn < program->code + program->insn_count; insn++) {
        if (!insn_is_whole_barrier(insn))
            continue;
        if (!barriers++)
            grid->counter_of = ARENA_NEW(arena, int, program->basic_block_count);
        JoinList joins = joins_of(&grid->joins, insn);
        if (joins.count)
            *ARENA_PUSH(arena, grid->barriers, grid->barrier_count) = (Barrier){insn, joins};
        for (int i = 0; i < joins.count; i++)
            if (!grid->counter_of[joins.basic_blocks[i]])
                grid->counter_of[joins.basic_blocks[i]] = ++grid->counter_count;
    }
    if (barriers > 1 || grid->counter_count)
        return grid;
    end_grid(grid, true);
    return NULL;
}

static void *begin_core(void *grid) {
    CoreState *core = must(calloc(1, sizeof *core));
    core->grid = grid;
    return core;
}

static void end_core(void *state) {
    CoreState *core = state;
    violations_hand_in(&core->violations, core->grid->launch);
    arena_free(&core->arena);
    free(core);
}

static int pass_count(const GridState *grid) {
    return grid->counter_count * grid->launch->warps_per_block;
}

static void forget_passes(const GridState *grid, BlockState *block) {
    if (block->counted)
        memset(block->passes, 0, (size_t)pass_count(grid) * sizeof(Passes));
    block->counted = false;
}

static void begin_block(void *state, const Block *block) {
    CoreState *core = state;
    while (core->block_count <= block->slot)
        ARENA_PUSH(&core->arena, core->blocks, core->block_count)->passes =
            ARENA_NEW(&core->arena, Passes, pass_count(core->grid));
    forget_passes(core->grid, &core->blocks[block->slot]);
    core->blocks[block->slot].diverged = false;
}

static Passes *passes_of(const CoreState *core, const Warp *warp, int basic_block) {
    const GridState *grid = core->grid;
    return &core->blocks[warp->block->slot]
                .passes[(grid->counter_of[basic_block] - 1) * grid->launch->warps_per_block + warp->index];
}

static void enter_basic_block(void *state, const Warp *warp, uint32_t number, uint32_t mask) {
    CoreState *core = state;
    if (!core->grid->counter_of[number])
        return;
    uint32_t *lanes = passes_of(core, warp, (int)number)->lanes;
    for (int i = COUNTED_PASSES - 1; i > 0; i--)
        lanes[i] |= lanes[i - 1] & mask;
    lanes[0] |= mask;
    core->blocks[warp->block->slot].counted = true;
}

static uint32_t lanes_at(const Warp *warp, const Insn *insn) {
    uint32_t lanes = 0;
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        lanes |= path->at == insn ? path->lanes : 0;
    return lanes;
}

// The compiler may copy a barrier. And PTX lets threads meet from different ones that are not "aligned", which is what
// cooperative groups use.
static bool must_be_the_same(const Insn *a, const Insn *b) {
    return insn_is_whole_barrier(a) && insn_is_whole_barrier(b) && a->source->line != b->source->line &&
           (insn_is(a, "bar.") || strstr(a->source->opcode, ".aligned"));
}

static bool meet_at_different_barriers(CoreState *core, const Block *block, uint32_t warps, const Insn *first) {
    bool found = false;
    EACH_LANE_IN(i, warps) {
        const Warp *warp = &block->warps[i];
        for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            if (path->at == first || !must_be_the_same(first, path->at))
                continue;
            found = true;
            Finding *example = violations_add(&core->violations, MESSAGE_DIFFERENT_BARRIERS, first, path->at, warp,
                                              (uint32_t)__builtin_ctz(path->lanes), __builtin_popcount(path->lanes));
            FINDING_SAY(
                example,
                M_("%s waits at the __syncthreads on line %d, while others of its block wait at the one on line %d. "
                   "All "
                   "threads of a block must reach the same __syncthreads, or a GPU may hang or let them through too "
                   "early. Move it out of any if or loop whose condition differs between threads."),
                path->at->source->line, first->source->line);
        }
    }
    return found;
}

static bool go_round(CoreState *core, const Block *block, const Insn *barrier, int join) {
    const Warp *first = block->warps, *end = first + core->grid->launch->warps_per_block;
    int fewest = COUNTED_PASSES; // of a thread that waits
    for (const Warp *warp = first; warp < end; warp++)
        while (fewest > 0 && lanes_at(warp, barrier) & ~passes_of(core, warp, join)->lanes[fewest - 1])
            fewest--;
    bool found = false;
    for (const Warp *warp = first; fewest < COUNTED_PASSES && warp < end; warp++) {
        uint32_t ahead = passes_of(core, warp, join)->lanes[fewest];
        Finding *example = ahead ? violations_add(&core->violations, MESSAGE_SKIPPED_BARRIER, barrier, NULL, warp,
                                                  (uint32_t)__builtin_ctz(ahead), __builtin_popcount(ahead))
                                 : NULL;
        found |= ahead != 0;
        FINDING_SAY(
            example,
            M_("%s skips this __syncthreads and continues, while others of its block wait here. All threads of a "
               "block must reach the same __syncthreads equally often, or a GPU may hang or let them through too "
               "early. Move it out of any if or loop whose condition differs between threads."));
    }
    return found;
}

static void meet(void *state, const Block *block, uint32_t warps, uint32_t number) {
    CoreState *core = state;
    const GridState *grid = core->grid;
    BlockState *own = &core->blocks[block->slot];
    if (number || block->barrier_warps[number] || own->diverged)
        return;
    const Insn *first = NULL;
    bool several = false;
    EACH_LANE_IN(i, warps) {
        const Warp *warp = &block->warps[i];
        for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            several |= first && path->at != first;
            first = !first || path->at < first ? path->at : first;
        }
    }
    own->diverged = several && meet_at_different_barriers(core, block, warps, first);
    for (int i = 0; own->counted && i < grid->barrier_count; i++) {
        const Barrier *barrier = &grid->barriers[i];
        for (int join = 0; barrier->insn == first && !own->diverged && join < barrier->joins.count; join++)
            own->diverged = go_round(core, block, first, barrier->joins.basic_blocks[join]);
    }
    forget_passes(grid, own);
}

const SimObserver divergence_observer = {.grid_begin = begin_grid,
                                         .grid_end = end_grid,
                                         .core_begin = begin_core,
                                         .core_end = end_core,
                                         .block_begin = begin_block,
                                         .basic_block = enter_basic_block,
                                         .barrier = meet};
