// Finds shuffles, votes and __syncwarp whose mask does not match the lanes that call them. Those that leave lanes
// waiting for ever are the simulator's own to report.
#include "observe/observers.h"
#include "sanitizer/joins.h"
#include "sanitizer/register_taint.h"
#include "sanitizer/violations.h"
#include "sim/exchange.h"
#include "sim/fault.h"

#include <stdlib.h>

typedef struct {
    RegisterTaint registers;
    uint32_t gone_round; // lanes that have passed by an exchange at which others wait for them
    bool reported;       // whatever else goes wrong in this warp may follow from that
} WarpState;

typedef struct {
    const Insn *insn;
    JoinList joins;
} Meeting;

typedef struct {
    const Launch *launch;
    WarpState *warps; // by slot, then by warp
    int warp_count;
    Joins joins;
    Meeting *meetings; // those at which lanes have had to wait
    int meeting_count;
    Violations violations;
    Arena arena;
} CoreState;

static void *begin_grid(void *context, const Launch *launch) {
    (void)context;
    for (int i = 0; i < launch->program->insn_count; i++)
        if (launch->program->code[i].role == ROLE_EXCHANGE)
            return (void *)launch;
    return NULL;
}

static void *begin_core(void *grid) {
    const Launch *launch = grid;
    CoreState *core = must(calloc(1, sizeof *core));
    *core = (CoreState){.launch = launch, .joins = {.program = launch->program}};
    return core;
}

static void end_core(void *state) {
    CoreState *core = state;
    violations_hand_in(&core->violations, core->launch);
    for (int i = 0; i < core->warp_count; i++)
        register_taint_free(&core->warps[i].registers);
    joins_free(&core->joins);
    arena_free(&core->arena);
    free(core);
}

static WarpState *state_of(const CoreState *core, const Warp *warp) {
    return &core->warps[warp->block->slot * core->launch->warps_per_block + warp->index];
}

static void begin_block(void *state, const Block *block) {
    CoreState *core = state;
    int warps = core->launch->warps_per_block;
    while (core->warp_count < (block->slot + 1) * warps)
        *ARENA_PUSH(&core->arena, core->warps, core->warp_count) = (WarpState){0};
    for (int i = 0; i < warps; i++) {
        WarpState *own = state_of(core, &block->warps[i]);
        own->gone_round = 0;
        own->reported = own->registers.in_use = false;
    }
}

static bool is_join(CoreState *core, const Insn *exchange, int basic_block) {
    int i = 0;
    while (i < core->meeting_count && core->meetings[i].insn != exchange)
        i++;
    if (i == core->meeting_count)
        *ARENA_PUSH(&core->arena, core->meetings, core->meeting_count) =
            (Meeting){exchange, joins_of(&core->joins, exchange)};
    for (int join = 0; join < core->meetings[i].joins.count; join++)
        if (core->meetings[i].joins.basic_blocks[join] == basic_block)
            return true;
    return false;
}

static void enter_basic_block(void *state, const Warp *warp, uint32_t number, uint32_t mask) {
    for (const Path *path = warp->paths; warp->exchanging && path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_AT_EXCHANGE && is_join(state, path->at, (int)number))
            state_of(state, warp)->gone_round |= mask & warp->members[__builtin_ctz(path->lanes)];
}

static Finding *offend(CoreState *core, MessageId id, const Warp *warp, const Insn *insn, const Insn *other,
                       uint32_t lanes) {
    state_of(core, warp)->reported = true;
    return violations_add(&core->violations, id, insn, other, warp, (uint32_t)__builtin_ctz(lanes),
                          __builtin_popcount(lanes));
}

static bool check_own_lanes(CoreState *core, const Warp *warp, const Insn *insn, uint32_t mask) {
    uint32_t outside = 0;
    EACH_LANE_IN(lane, mask)
        outside |= ~warp->members[lane] & 1U << lane;
    Finding *example = outside ? offend(core, MESSAGE_LANE_NOT_IN_MASK, warp, insn, NULL, outside) : NULL;
    FINDING_SAY(
        example,
        M_("%s is lane %d of its warp, and calls a _sync function with mask 0x%08x, which leaves that lane out. The "
           "mask "
           "counts the 32 lanes of the whole warp, whatever the width, and must name every lane that makes the call, "
           "or the result is undefined. Use 0xffffffff if all do, or get the mask from __ballot_sync."),
        __builtin_ctz(outside), warp->members[__builtin_ctz(outside)]);
    return !outside;
}

static bool check_agreement(CoreState *core, const Warp *warp, const Insn *insn, uint32_t mask) {
    for (uint32_t left = mask; left;) {
        uint32_t lane = (uint32_t)__builtin_ctz(left), named = warp->members[lane] & warp->live, agreeing = 0;
        EACH_LANE_IN(other, named)
            agreeing |= (uint32_t)((warp->members[other] & warp->live) == named) << other;
        left &= ~agreeing;
        if (agreeing == named)
            continue;
        int other = __builtin_ctz(named & ~agreeing);
        Finding *example = offend(core, MESSAGE_DIFFERENT_MASKS, warp, insn, NULL, agreeing);
        FINDING_SAY(
            example,
            M_("%s calls a _sync function with mask 0x%08x, which names lane %d, but that lane gives mask 0x%08x. "
               "Lanes "
               "meet only if their masks are the same, so a GPU may hang here. Compute one mask for all of them."),
            warp->members[lane], other, warp->members[other]);
        return false;
    }
    return true;
}

// Lanes may meet from different places, but only for the same operation.
static bool check_operation(CoreState *core, const Warp *warp, const Insn *insn, uint32_t mask) {
    uint32_t named = warp->members[__builtin_ctz(mask)];
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->state != PATH_AT_EXCHANGE || !(path->lanes & named) ||
            (path->at->inner == insn->inner && path->at->mode == insn->mode))
            continue;
        Finding *example = offend(core, MESSAGE_DIFFERENT_SYNC_CALLS, warp, insn, path->at, mask);
        FINDING_SAY(
            example,
            M_("%s waits for the lanes of mask 0x%08x, and lanes 0x%08x never come: they are in another kind of _sync "
               "call, on line %d. Name only lanes that take part, or move the call out of the condition."),
            named, path->lanes & named, path->at->source->line);
        return false;
    }
    return true;
}

static void check_absentees(CoreState *core, const Warp *warp, const Insn *insn, uint32_t mask) {
    uint32_t named = warp->members[__builtin_ctz(mask)],
             absent = named & state_of(core, warp)->gone_round & ~warp->live;
    // Numba's own cuda.reduce does that, with lanes that have no more work.
    if (insn->source->in_toolkit && insn->source->file && text_ends(insn->source->file, ".py"))
        return;
    Finding *example = absent ? offend(core, MESSAGE_SKIPPED_SYNC_CALL, warp, insn, NULL, mask) : NULL;
    FINDING_SAY(example,
                M_("%s waits for the lanes of mask 0x%08x, and lanes 0x%08x never come: they skip this call and "
                   "continue. Move the call out of the condition, or name only the lanes that take part, with a "
                   "__ballot_sync before it."),
                named, absent);
}

static void exchange(void *state, const Warp *warp, const Insn *insn, uint32_t mask) {
    CoreState *core = state;
    WarpState *own = state_of(core, warp);
    uint32_t everywhere = ALL_LANES;
    EACH_LANE(lane)
        everywhere &= warp->members[lane];
    if ((mask & everywhere) != ALL_LANES && check_own_lanes(core, warp, insn, mask) &&
        check_agreement(core, warp, insn, mask) && !own->reported && check_operation(core, warp, insn, mask))
        check_absentees(core, warp, insn, mask);
    own->gone_round &= ~warp->members[__builtin_ctz(mask)];
    if (own->registers.in_use && insn->inner != finish_shuffle)
        register_taint_voted(&own->registers, warp, insn, mask);
}

static void shuffled(void *state, const Warp *warp, const Insn *insn, uint32_t mask, const uint8_t *sources,
                     uint32_t absent) {
    register_taint_shuffled(&state_of(state, warp)->registers, warp, insn, mask, sources, absent);
}

static void report_use(void *violations, const Warp *warp, const Insn *use, Taint taint, TaintAction how, bool stored) {
    static const char *const absences[] = {
        M_("in this shuffle lane %d reads lane %d, which has exited or has gone another way"),
        M_("in this shuffle lane %d reads lane %d, which does not exist in a block of this size"),
        M_("in this shuffle lane %d reads lane %d, which is not in the mask")};
    static const char *const uses[] = {[TAINT_ADDRESSES] = M_("%s takes an address from an undefined value on line %d"),
                                       [TAINT_STORES] = M_("%s stores an undefined value on line %d"),
                                       [TAINT_BRANCHES] = M_("%s branches on an undefined value on line %d"),
                                       [TAINT_ACTS] = M_("%s acts on an undefined value on line %d")};
    // Local memory is as private as a register, and the value is lost from sight there.
    if (stored && use->space == PTX_LOCAL)
        return;
    const Insn *shuffle = warp->executor->launch->program->code + taint.origin;
    Finding *example = violations_add(violations, MESSAGE_UNDEFINED_SHUFFLE, shuffle, use, warp,
                                      (uint32_t)__builtin_ctz(taint.lanes), __builtin_popcount(taint.lanes));
    if (!example)
        return;
    char cause[256];
    text_print(cause, sizeof cause, absences[taint.absence], taint.reader, taint.source);
    FINDING_SAY(example, uses[how], use->source->line);
    FINDING_SAY(example,
                M_("%s: %s. Keep whole warps running, and give the spare lanes a neutral value such as 0; or use a "
                   "shuffled value only if its lane takes part."),
                cause);
}

static void step(void *state, const Warp *warp, const Insn *insn) {
    CoreState *core = state;
    WarpState *own = state_of(core, warp);
    if (own->registers.in_use && !own->reported)
        register_taint_step(&own->registers, warp, insn, report_use, &core->violations);
}

const SimObserver masks_observer = {.grid_begin = begin_grid,
                                    .core_begin = begin_core,
                                    .core_end = end_core,
                                    .block_begin = begin_block,
                                    .basic_block = enter_basic_block,
                                    .exchange = exchange,
                                    .shuffled = shuffled,
                                    .step = step};
