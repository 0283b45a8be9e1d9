#include "sim/barrier.h"
#include "sim/exchange.h"
#include "sim/fault.h"
#include "sim/observer.h"

static const Insn *arrive(Warp *warp, const Insn *insn, uint32_t mask, uint32_t number) {
    warp->arrived[number] |= mask;
    warp->block->barriers_in_use |= 1U << number;
    warp->block->barrier_warps[number] = (int)(row32(warp, insn->op[2])[__builtin_ctz(mask)] / WARP_SIZE);
    if (insn->mode != BARRIER_ARRIVE)
        return warp_divert(warp, insn, mask, (Path){.at = insn, .state = PATH_AT_BARRIER, .barrier = (uint8_t)number});
    warp->turn = TURN_PAUSED; // so that this arrival is counted before the next one
    return warp_divert(warp, insn, mask, (Path){.at = insn + 1});
}

// op[0] takes a reduction's result, op[1] is the barrier's number, op[2] its thread count, op[3] the predicate.
const Insn *op_barrier(Warp *warp, const Insn *insn, uint32_t mask) {
    uint32_t number = row32(warp, insn->op[1])[__builtin_ctz(mask)];
    if (number >= NAMED_BARRIERS) {
        EACH_LANE_IN(lane, mask)
            WARP_FAULT(warp, insn, lane, MESSAGE_INVALID_BARRIER,
                       M_("%s names barrier %u, and a block has %d, counted from 0."), number, NAMED_BARRIERS);
        return warp_go_on(warp, insn);
    }
    return arrive(warp, insn, mask, number);
}

const Insn *op_warpgroup_barrier(Warp *warp, const Insn *insn, uint32_t mask) {
    return arrive(warp, insn, mask, NAMED_BARRIERS + (uint32_t)warp_thread(warp, 0) / WARPGROUP_THREADS);
}

const Insn *op_sync_threads(Warp *warp, const Insn *insn, uint32_t mask) {
    warp->arrived[0] |= mask;
    warp->block->barriers_in_use |= 1;
    warp->block->barrier_warps[0] = 0;
    warp_park(warp, (Path){.at = insn, .lanes = mask, .depth = (uint16_t)warp->depth, .state = PATH_AT_BARRIER});
    return SIM_SWITCH;
}

static bool waits_at(const Path *path, uint32_t number) {
    return path->state == PATH_AT_BARRIER && path->barrier == number;
}

typedef struct {
    int threads, true_threads;
} Tally;

static void count_votes(const Warp *warp, uint32_t number, Tally *tally) {
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (waits_at(path, number) && path->at->mode != BARRIER_SYNC) {
            tally->threads += __builtin_popcount(path->lanes);
            tally->true_threads += __builtin_popcount(*row32(warp, path->at->op[3]) & path->lanes);
        }
    }
}

static void let_through(Warp *warp, uint32_t number, Tally tally) {
    warp->arrived[number] = 0;
    for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (!waits_at(path, number))
            continue;
        const Insn *insn = path->at++;
        path->state = PATH_READY;
        if (insn->mode == BARRIER_COUNT_TRUE) {
            EACH_LANE_IN(lane, path->lanes)
                row32(warp, insn->op[0])[lane] = (uint32_t)tally.true_threads;
        } else if (insn->mode != BARRIER_SYNC) {
            bool answer = insn->mode == BARRIER_ALL ? tally.true_threads == tally.threads : tally.true_threads > 0;
            set_predicate(warp, insn->op[0], answer ? ALL_LANES : 0, path->lanes);
        }
    }
}

static void open_barrier(Block *block, uint32_t warps, uint32_t number) {
    OBSERVE(block->warps->executor, barrier, block, warps, number);
    block->corrupted = block->deaths;
    block->met = true;
}

static bool release(Block *block, int warp_count, uint32_t number) {
    int wanted = block->barrier_warps[number];
    uint32_t present = 0, partly = 0, absent = 0; // sets of warps
    for (int i = 0; i < warp_count; i++) {
        const Warp *warp = &block->warps[i];
        bool whole = !(warp->live & ~warp->arrived[number]);
        absent |= (uint32_t)!whole << i;
        if (warp->arrived[number] && whole && (!wanted || __builtin_popcount(present) < wanted))
            present |= 1U << i;
        else if (warp->arrived[number])
            partly |= 1U << i;
    }
    if (!present || (absent && (!wanted || __builtin_popcount(present) < wanted)))
        return false;
    open_barrier(block, present, number);
    Tally tally = {0};
    EACH_LANE_IN(i, present)
        count_votes(&block->warps[i], number, &tally);
    EACH_LANE_IN(i, present)
        let_through(&block->warps[i], number, tally);
    if (!partly)
        block->barriers_in_use &= ~(1U << number);
    return true;
}

// The usual case: no warp has come apart, and all wait at a __syncthreads that reduces nothing.
static bool release_whole_warps(Block *block, int warp_count) {
    uint32_t present = 0;
    for (int i = 0; i < warp_count; i++) {
        const Warp *warp = &block->warps[i];
        if (warp->path_count != 1 || !waits_at(warp->paths, 0) || warp->paths->at->mode != BARRIER_SYNC ||
            warp->live & ~warp->arrived[0])
            return false;
        present |= 1U << i;
    }
    open_barrier(block, present, 0);
    for (Warp *warp = block->warps; warp < block->warps + warp_count; warp++) {
        warp->arrived[0] = 0;
        warp->paths->at = warp->traced ? warp->paths->at + 1 : insn_after_leap(warp->paths->at);
        warp->paths->state = PATH_READY;
    }
    block->barriers_in_use = 0;
    return true;
}

bool barrier_release(Block *block, int warp_count) {
    if (block->barriers_in_use == 1 && !block->barrier_warps[0] && release_whole_warps(block, warp_count))
        return true;
    bool any = false;
    EACH_LANE_IN(number, block->barriers_in_use)
        any |= release(block, warp_count, number);
    return any;
}

static const Path *path_of(const Warp *warp, uint32_t lanes) {
    const Path *path = warp->paths;
    while (!(path->lanes & lanes))
        path++;
    return path;
}

static void say_lanes_never_come(Finding *example, const Warp *warp, uint32_t lane) {
    uint32_t missing = exchange_missing(warp, lane), other = (uint32_t)__builtin_ctz(missing);
    const Path *path = path_of(warp, 1U << other);
    finding_also_at(example, path->at);
    int line = path->at->source->line;
    if (path->state == PATH_AT_EXCHANGE)
        FINDING_SAY(example,
                    M_("%s waits for the lanes of mask 0x%08x, and lanes 0x%08x never come: lane %u waits on line %d "
                       "with another mask, 0x%08x. All lanes that meet must give the same mask."),
                    warp->members[lane], missing, other, line, warp->members[other]);
    else
        FINDING_SAY(example,
                    M_("%s waits for the lanes of mask 0x%08x, and lanes 0x%08x never come: lane %u waits on line %d "
                       "at a barrier. Name only lanes that take part, or move the call out of the condition."),
                    warp->members[lane], missing, other, line);
}

// Lanes that wait for their warp are the cause, if there are any. Otherwise all wait at barriers.
void barrier_report_deadlock(Block *block, int warp_count) {
    if (block->deaths)
        return;
    for (Warp *warp = block->warps; warp < block->warps + warp_count; warp++) {
        EACH_LANE_IN(lane, warp->exchanging) {
            Finding *example = fault_count(warp, path_of(warp, 1U << lane)->at, lane, MESSAGE_WARP_DEADLOCK);
            if (example)
                say_lanes_never_come(example, warp, lane);
        }
    }
    if (block->deaths)
        return;
    const Insn *first = NULL;
    for (Warp *warp = block->warps; warp < block->warps + warp_count; warp++) {
        EACH_LANE_IN(lane, warp->live) {
            const Insn *at = path_of(warp, 1U << lane)->at;
            first = first ? first : at;
            if (at == first)
                WARP_FAULT(
                    warp, at, lane, MESSAGE_BARRIER_DEADLOCK,
                    M_("%s waits at a barrier that other threads of its block never reach, since they wait at one with "
                       "another number. Give all that are to meet the same number, and the right count of threads."));
        }
    }
}
