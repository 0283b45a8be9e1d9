#include "sim/warp.h"
#include "sim/exchange.h"
#include "sim/fault.h"
#include "sim/observer.h"

enum { CYCLES_PER_INSTRUCTION = 4, WAITING_SPEED_UP = 256 };
static const double CYCLES_PER_SECOND = 2e9;

void warp_wake(Warp *warp, PathState state) {
    for (int i = 0; i < warp->path_count; i++) {
        if (warp->paths[i].state == state) {
            warp->paths[i].state = PATH_READY;
            warp->turn = TURN_SPINNING;
        }
    }
}

// Makes the deepest, then earliest, ready lanes active. They may run until `stop`, where others wait for them.
__attribute__((noinline)) static const Insn *choose_lanes(Warp *warp, const Insn **stop) {
    const Insn *at = NULL;
    int depth = -1;
    for (int i = 0; i < warp->path_count; i++) {
        const Path *path = &warp->paths[i];
        if (path->state == PATH_READY && (path->depth > depth || (path->depth == depth && path->at < at))) {
            at = path->at;
            depth = path->depth;
        }
    }
    warp->active = 0;
    warp->depth = depth;
    *stop = SIM_SWITCH;
    for (int i = warp->path_count - 1; i >= 0; i--) {
        Path *path = &warp->paths[i];
        if (path->state != PATH_READY || path->depth != depth)
            continue;
        if (path->at == at) {
            warp->active |= path->lanes;
            *path = warp->paths[--warp->path_count];
        } else if ((uintptr_t)path->at < (uintptr_t)*stop) {
            *stop = path->at;
        }
    }
    return at;
}

__attribute__((noinline)) static const Insn *trace_until(Warp *warp, const Insn *insn, const Insn *stop) {
    const uint32_t active = warp->active;
    do {
        OBSERVE(warp->executor, step, warp, insn);
        if (warp->turn == TURN_FAULTED) // an observer has halted it
            break;
        const Insn *next = op_guarded(warp, insn, active);
        insn = insn->role == ROLE_VALUE ? insn + 1 : next; // it leaps over nothing
    } while ((uintptr_t)insn < (uintptr_t)stop);
    return insn;
}

ALWAYS_INLINE const Insn *run_until(Warp *warp, const Insn *insn, const Insn *stop) {
    const uint32_t active = warp->active;
    do
        insn = insn->quick(warp, insn, active);
    while ((uintptr_t)insn < (uintptr_t)stop);
    return insn;
}

ALWAYS_INLINE Turn take_turn(Warp *warp) {
    warp->turn = TURN_GOING;
    while (warp->turn == TURN_GOING) {
        const Insn *stop = SIM_SWITCH, *insn = NULL;
        const Path *only = warp->path_count == 1 ? warp->paths : NULL;
        if (!warp->path_count || (only && only->state >= PATH_AT_BARRIER))
            return warp->turn = TURN_BLOCKED;
        if (only && only->state == PATH_READY) {
            insn = only->at;
            warp->active = only->lanes;
            warp->depth = only->depth;
            warp->path_count = 0;
        } else if (!(insn = choose_lanes(warp, &stop))) {
            warp->turn = TURN_BLOCKED;
            warp_wake(warp, PATH_YIELDED);
            break;
        }
        insn = warp->traced ? trace_until(warp, insn, stop) : run_until(warp, insn, stop);
        if (insn != SIM_SWITCH)
            warp_park(warp, (Path){.at = insn, .lanes = warp->active, .depth = (uint16_t)warp->depth});
    }
    return warp->turn;
}

Turn warps_run(Warp *warps, int count) {
    Turn outcome = TURN_BLOCKED;
    for (Warp *warp = warps; warp < warps + count && outcome != TURN_FAULTED; warp++) {
        Turn turn = warp->live ? take_turn(warp) : TURN_BLOCKED;
        outcome = turn > outcome ? turn : outcome;
    }
    return outcome;
}

const Insn *op_guarded(Warp *warp, const Insn *insn, uint32_t mask) {
    mask &= *row32(warp, insn->guard) ^ insn->guard_flip;
    return mask ? insn->run(warp, insn, mask) : insn + 1;
}

const Insn *op_guarded_branch(Warp *warp, const Insn *insn, uint32_t mask) {
    uint32_t taken = mask & (*row32(warp, insn->guard) ^ insn->guard_flip);
    if (taken && taken != mask)
        return op_branch(warp, insn, taken);
    const Insn *basic_block = taken ? insn + insn->jump : insn + 1;
    return warp->executor->watcher_count || basic_block->run != op_basic_block ? basic_block
                                                                               : insn_after_leap(basic_block);
}

const Insn *op_branch(Warp *warp, const Insn *insn, uint32_t mask) {
    if (mask == warp->active)
        return insn + insn->jump;
    OBSERVE(warp->executor, diverged, warp, insn, mask);
    return warp_divert(warp, insn, mask, (Path){.at = insn + insn->jump});
}

static void note_loop(Warp *warp, const Insn *insn) {
    if (!warp->widest_loop || warp->depth < warp->widest_depth ||
        (warp->depth == warp->widest_depth && insn->jump < warp->widest_loop->jump)) {
        warp->widest_loop = insn;
        warp->widest_depth = warp->depth;
    }
}

// A branch backwards. A loop spins if it polled and got the answers of its last round. One whose answers keep changing
// is caught when its fuel runs out. In lock step it gives way to other warps only.
const Insn *op_loop(Warp *warp, const Insn *insn, uint32_t mask) {
    warp->cycles += (uint64_t)(1 - insn->jump) * CYCLES_PER_INSTRUCTION;
    if (warp->executor->watched)
        note_loop(warp, insn);
    bool spins = false;
    if (warp->polled) {
        spins = warp->seen == warp->seen_before;
        warp->executor->saw_change |= !spins;
        warp->seen_before = warp->seen;
        warp->seen = 0;
        warp->polled = false;
        warp->polled_on_this_fuel = true;
    }
    if (--warp->fuel <= 0) {
        spins |= warp->polled_on_this_fuel || warp->executor->impatient;
        warp->polled_on_this_fuel = false;
        if (!spins)
            warp->turn = TURN_PAUSED;
    } else if (!spins) {
        return op_branch(warp, insn, mask);
    }
    warp->fuel = warp->executor->fuel;
    if (mask != warp->active)
        OBSERVE(warp->executor, diverged, warp, insn, mask);
    if (spins && warp->executor->launch->run->lock_step) {
        warp->turn = TURN_SPINNING;
        spins = false;
    }
    return warp_divert(warp, insn, mask, (Path){.at = insn + insn->jump, .state = spins ? PATH_YIELDED : PATH_READY});
}

// Follows a volatile load or an atomic: op[0] is what it returned, and op[1] where from.
VECTORISED const Insn *op_poll(Warp *warp, const Insn *insn, uint32_t mask) {
    const uint32_t *value = row32(warp, insn->op[0]), *address = row32(warp, insn->op[1]);
    uint32_t hash = mask;
    for (uint32_t word = 0; word < insn->width * (WARP_SIZE / 4U); word++)
        hash += value[word] * (0x9e3779b1U + 2 * word);
    EACH_LANE(lane)
        hash += address[lane] * 0x85ebca6bU;
    warp->seen = warp->seen * 31 + hash;
    warp->polled = warp->polled_since_clock = true;
    if (atomic_load_explicit(&warp->executor->launch->faulted, memory_order_relaxed))
        observers_mute(warp->executor); // the answer may come from a block with dead threads
    OBSERVE(warp->executor, polled, warp);
    return insn + 1;
}

const Insn *op_fence(Warp *warp, const Insn *insn, uint32_t mask) {
    OBSERVE(warp->executor, fence, warp, insn, mask);
    atomic_thread_fence(memory_order_seq_cst);
    warp->polled_on_this_fuel = true;
    return insn + 1;
}

// The clock counts the instructions of loops. It runs ever faster for a warp that keeps reading it, so that a kernel
// that waits for a billion cycles does not take a billion steps. But a warp that also polls is waiting for another
// thread, which the host may be holding up: its time must not run out sooner than on a GPU.
const Insn *op_clock(Warp *warp, const Insn *insn, uint32_t mask) {
    uint64_t leap = warp->clock_read / WAITING_SPEED_UP;
    warp->clock_read += CYCLES_PER_INSTRUCTION + leap;
    if (warp->polled_since_clock) {
        double now = clock_seconds(), passed = (now - warp->clock_read_at) * CYCLES_PER_SECOND;
        leap = passed < (double)leap ? (uint64_t)passed : leap;
        warp->clock_read_at = now;
        warp->polled_since_clock = false;
    }
    warp->cycles += CYCLES_PER_INSTRUCTION + leap;
    warp->clock_read = warp->clock_read > UINT32_MAX / 16 ? UINT32_MAX / 16 : warp->clock_read;
    warp->polled_on_this_fuel = true;
    EACH_LANE_IN(lane, mask)
        row64(warp, insn->op[0])[lane] = warp->cycles >> insn->mode;
    return insn + 1;
}

const Insn *op_sleep(Warp *warp, const Insn *insn, uint32_t mask) {
    warp->cycles += 2 * (uint64_t)row32(warp, insn->op[1])[__builtin_ctz(mask)];
    return insn + 1;
}

const Insn *op_active_mask(Warp *warp, const Insn *insn, uint32_t mask) {
    EACH_LANE_IN(lane, mask)
        row32(warp, insn->op[0])[lane] = mask;
    return insn + 1;
}

const Insn *op_exit(Warp *warp, const Insn *insn, uint32_t mask) {
    warp->live &= ~mask;
    warp->block->live_warps -= !warp->live;
    warp_park(warp, (Path){.at = insn + 1, .lanes = warp->active & ~mask, .depth = (uint16_t)warp->depth});
    if (warp->exchanging)
        exchange_resolve(warp);
    return SIM_SWITCH;
}

static bool misses_workspace(const Launch *launch) {
    for (int i = 0; !launch->run->grid_workspace && i < launch->program->preset_count; i++)
        if (launch->program->presets[i].kind == PRESET_WORKSPACE)
            return true;
    return false;
}

const Insn *op_trap(Warp *warp, const Insn *insn, uint32_t mask) {
    bool may_be_grid_sync = misses_workspace(warp->executor->launch);
    EACH_LANE_IN(lane, mask)
        WARP_FAULT(warp, insn, lane, MESSAGE_TRAP,
                   may_be_grid_sync
                       ? M_("%s ran into a trap instruction. A grid's sync() does that unless the kernel is launched "
                            "with cudaLaunchCooperativeKernel.")
                       : M_("%s ran into a trap instruction. __trap() is how a kernel or a library gives up: look at "
                            "the condition "
                            "that leads here."));
    return warp_go_on(warp, insn);
}

const Insn *op_unsupported(Warp *warp, const Insn *insn, uint32_t mask) {
    (void)mask;
    Error error;
    error_fill(&error, ERROR_UNAVAILABLE, NULL, insn->source->file, insn->source->line,
               "the simulator lacks %s (line %d of the PTX)", insn->message, insn->source->ptx_line);
    return warp_fail(warp, &error);
}
