#include "sanitizer/order.h"

#include "sim/machine.h"

#include <stdlib.h>

BlockOrder *order_new(int warp_count, uint32_t last_time, bool has_signals) {
    BlockOrder *order = must(calloc(1, sizeof *order + (size_t)warp_count * sizeof(WarpOrder)));
    order->warp_count = warp_count;
    order->last_time = last_time;
    order->has_signals = has_signals;
    return order;
}

void order_free(BlockOrder *order) {
    for (WarpOrder *warp = order->warps; warp < order->warps + order->warp_count; warp++) {
        free(warp->after_stores.known);
        free(warp->after_loads.known);
    }
    free(order->barriers.known);
    free(order);
}

static void forget(Meetings *meetings) {
    *meetings = (Meetings){.known = meetings->known};
}

void order_start(BlockOrder *order, uint64_t block) {
    for (WarpOrder *warp = order->warps; warp < order->warps + order->warp_count; warp++) {
        forget(&warp->after_stores);
        forget(&warp->after_loads);
        if (!order->has_signals)
            continue;
        if (!seen_signals_is_empty(&warp->seen))
            warp->seen = warp->acquired[FENCE_BLOCK] = warp->acquired[FENCE_DEVICE] = (SeenSignals){0};
        warp->fencing = 0;
        warp->news = ALL_LANES;
        if (order->knows_ranks)
            memset(warp->ranks, 0, sizeof warp->ranks);
        for (int reach = 0; reach < FENCE_COUNT; reach++)
            warp->last_fence[reach] = warp->fenced[reach] = 0;
    }
    forget(&order->barriers);
    *order = (BlockOrder){.index = block,
                          .time = 1,
                          .last_time = order->last_time,
                          .barriers = order->barriers,
                          .has_signals = order->has_signals,
                          .warp_count = order->warp_count};
}

static uint32_t tick(BlockOrder *order) {
    order->time += order->touched && order->time < order->last_time;
    order->touched = false;
    return order->time;
}

static uint32_t later(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static void meet_all(Meetings *meetings, uint32_t time) {
    meetings->all = time;
    meetings->in_groups = false;
}

static void learn_all(uint32_t *known, const uint32_t *other, int count) {
    for (int i = 0; i < count; i++)
        known[i] = later(known[i], other[i]);
}

static void begin_groups(Meetings *meetings) {
    if (!meetings->known)
        meetings->known = must(malloc(WARP_SIZE * sizeof *meetings->known));
    if (!meetings->in_groups)
        memset(meetings->known, 0, WARP_SIZE * sizeof *meetings->known);
    meetings->in_groups = true;
}

// `hearers` learn all that the `group` has done and knows.
static void meet(Meetings *meetings, uint32_t group, uint32_t hearers, uint32_t time) {
    begin_groups(meetings);
    uint32_t pooled[WARP_SIZE] = {0};
    EACH_LANE_IN(member, group) {
        learn_all(pooled, meetings->known[member], WARP_SIZE);
        pooled[member] = time;
    }
    EACH_LANE_IN(member, hearers)
        memcpy(meetings->known[member], pooled, sizeof pooled);
}

static uint32_t known_until(const Meetings *meetings, uint32_t who, uint32_t whom) {
    return meetings->in_groups ? later(meetings->all, meetings->known[who][whom]) : meetings->all;
}

// A warp that only arrives at a named barrier does not wait there, and learns nothing.
static uint32_t waiting_warps(const Block *block, uint32_t warps, uint32_t number) {
    uint32_t waiting = 0;
    EACH_LANE_IN(index, warps) {
        const Warp *warp = &block->warps[index];
        for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
            waiting |= (uint32_t)(path->state == PATH_AT_BARRIER && path->barrier == number) << index;
    }
    return waiting;
}

// A barrier is a fence within the block.
static void pool_signals(BlockOrder *order, uint32_t warps, uint32_t hearers) {
    uint32_t knowing = 0;
    EACH_LANE_IN(index, warps) {
        knowing |= (uint32_t)!seen_signals_is_empty(&order->warps[index].seen) << index;
        order->warps[index].news |= hearers >> index & 1 ? ALL_LANES : 0;
    }
    if (!knowing)
        return;
    SeenSignals seen = {0}, acquired = {0};
    EACH_LANE_IN(index, knowing) {
        seen_signals_join(&seen, &order->warps[index].seen);
        seen_signals_join(&acquired, &order->warps[index].acquired[FENCE_DEVICE]);
    }
    EACH_LANE_IN(index, hearers) {
        WarpOrder *hearer = &order->warps[index];
        hearer->seen = hearer->acquired[FENCE_BLOCK] = seen;
        hearer->acquired[FENCE_DEVICE] = acquired;
    }
}

void order_acquire_seen(BlockOrder *order, const Warp *warp, FenceScope reach) {
    WarpOrder *own = &order->warps[warp->index];
    for (FenceScope within = 0; within <= reach; within++)
        own->acquired[within] = own->seen;
    own->seen.awaited &= reach != FENCE_DEVICE;
}

void order_barrier(BlockOrder *order, const Block *block, uint32_t warps, uint32_t number) {
    uint32_t time = tick(order), hearers = block->barrier_warps[number] ? waiting_warps(block, warps, number) : warps;
    if (!block->barrier_warps[number] || __builtin_popcount(hearers) == order->warp_count)
        meet_all(&order->barriers, time);
    else
        meet(&order->barriers, warps, hearers, time);
    memcpy(order->fenced, order->last_fence, sizeof order->fenced);
    if (order->has_signals)
        pool_signals(order, warps, hearers);
    if (!order->knows_ranks)
        return;
    uint32_t ranks[MOST_CLUSTER_BLOCKS] = {0};
    EACH_LANE_IN(index, warps)
        learn_all(ranks, order->warps[index].ranks, MOST_CLUSTER_BLOCKS);
    EACH_LANE_IN(index, hearers)
        memcpy(order->warps[index].ranks, ranks, sizeof ranks);
}

void order_release(BlockOrder *order, const Warp *warp, Released *released, bool to_cluster) {
    const WarpOrder *own = &order->warps[warp->index];
    uint32_t time = tick(order);
    learn_all(released->ranks, own->ranks, MOST_CLUSTER_BLOCKS);
    seen_signals_join(&released->seen, &own->seen);
    if (to_cluster) {
        released->ranks[warp->block->rank] = time;
        return;
    }
    if (order->barriers.in_groups)
        learn_all(released->warps, order->barriers.known[warp->index], WARP_SIZE);
    released->warps[warp->index] = time;
}

void order_acquire(BlockOrder *order, const Warp *warp, const Released *released) {
    WarpOrder *own = &order->warps[warp->index];
    begin_groups(&order->barriers);
    uint32_t *known = order->barriers.known[warp->index];
    learn_all(known, released->warps, WARP_SIZE);
    EACH_LANE(other)
        known[other] = later(known[other], released->ranks[warp->block->rank]);
    learn_all(own->ranks, released->ranks, MOST_CLUSTER_BLOCKS);
    seen_signals_join(&own->seen, &released->seen);
    order_acquire_seen(order, warp, FENCE_DEVICE);
    own->news = ALL_LANES;
    order->knows_ranks = true;
    memcpy(order->fenced, order->last_fence, sizeof order->fenced);
}

void order_exchange(BlockOrder *order, const Warp *warp, uint32_t mask, bool orders_stores) {
    WarpOrder *own = &order->warps[warp->index];
    uint32_t time = tick(order);
    if (own->fenced[FENCE_BLOCK] != own->last_fence[FENCE_BLOCK] ||
        own->fenced[FENCE_DEVICE] != own->last_fence[FENCE_DEVICE]) {
        memcpy(own->fenced, own->last_fence, sizeof own->fenced);
        own->news = ALL_LANES;
    }
    while (mask) {
        uint32_t first = (uint32_t)__builtin_ctz(mask), group = warp->members[first] | 1U << first;
        for (int i = 0; i <= orders_stores; i++) {
            Meetings *meetings = i ? &own->after_stores : &own->after_loads;
            if (warp->live & ~group)
                meet(meetings, group, group, time);
            else
                meet_all(meetings, time);
        }
        mask &= ~group;
    }
}

// A fence orders all that its thread knows of. After a meeting of some, that is taken to be the work of all.
void order_fence(BlockOrder *order, const Warp *warp, uint32_t mask, FenceScope reach) {
    WarpOrder *own = &order->warps[warp->index];
    uint32_t time = tick(order), index = (uint32_t)warp->index;
    EACH_LANE_IN(lane, mask) {
        Fenced *fenced = &own->by_lane[lane];
        if (!(own->fencing >> lane & 1))
            *fenced = (Fenced){0};
        for (FenceScope within = 0; within <= reach; within++) {
            fenced->before[SIGNAL_THREAD][within] = own->last_fence[within] = order->last_fence[within] = time;
            fenced->before[SIGNAL_WARP][within] = known_until(&own->after_loads, lane, lane);
            fenced->before[SIGNAL_BLOCK][within] = known_until(&order->barriers, index, index);
        }
    }
    own->fencing |= mask;
    own->news |= mask;
}

void order_known_times(BlockOrder *order, const Warp *warp, uint32_t lane, uint32_t before[SIGNAL_COUNT]) {
    before[SIGNAL_THREAD] = tick(order);
    before[SIGNAL_BLOCK] = known_until(&order->barriers, (uint32_t)warp->index, (uint32_t)warp->index);
    before[SIGNAL_WARP] = later(before[SIGNAL_BLOCK], known_until(&order->warps[warp->index].after_loads, lane, lane));
}

// Other threads' fences count too, if a barrier or a meeting has come between them and the signal.
void order_signal(BlockOrder *order, Handovers *handovers, uint32_t thread, uint64_t word) {
    WarpOrder *own = &order->warps[thread / WARP_SIZE];
    uint32_t lane = thread % WARP_SIZE, bit = 1U << lane;
    if (!(own->fencing & bit || own->fenced[FENCE_BLOCK] || order->fenced[FENCE_BLOCK]) ||
        (!(own->news & bit) && own->last_word[lane] == word))
        return;
    own->news &= ~bit;
    own->last_word[lane] = word;
    Fenced fenced = own->fencing & bit ? own->by_lane[lane] : (Fenced){0};
    for (int reach = 0; reach < FENCE_COUNT; reach++) {
        fenced.before[SIGNAL_WARP][reach] = later(fenced.before[SIGNAL_WARP][reach], own->fenced[reach]);
        fenced.before[SIGNAL_BLOCK][reach] = later(fenced.before[SIGNAL_BLOCK][reach], order->fenced[reach]);
    }
    handover_signal(handovers, word, order->index, thread, tick(order), &fenced, &own->seen);
}

bool order_holds(const BlockOrder *order, uint32_t thread, uint32_t other, uint32_t time, bool was_load) {
    const WarpOrder *own = &order->warps[thread / WARP_SIZE];
    if (thread == other || time < known_until(&order->barriers, thread / WARP_SIZE, other / WARP_SIZE))
        return true;
    return thread / WARP_SIZE == other / WARP_SIZE &&
           time < known_until(was_load ? &own->after_loads : &own->after_stores, thread % WARP_SIZE, other % WARP_SIZE);
}
