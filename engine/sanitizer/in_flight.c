#include "sanitizer/in_flight.h"
#include "sim/fault.h"
#include "sim/mbarrier.h"
#include "sim/window.h"

#include <stdlib.h>

enum { WORD = 4 };

// An access that is under way, for the lanes of its event's mask.
typedef struct {
    AccessEvent event;
    uint32_t offset[WARP_SIZE], group[WARP_SIZE];
    const uint64_t *barrier; // that tracks it, or NULL
    bool phase;              // and which of its phases
} Flight;

typedef struct {
    Flight *items;
    size_t count, room;
    uint32_t commits[ASYNC_TRACKED + 1][WARP_SIZE];
} WarpFlights;

typedef struct {
    uint16_t count[2]; // of the flights that read it, and that write it
    uint32_t site;     // of the last
} BusyWord;

typedef struct {
    const uint64_t *state;
    Released released, ended; // by all arrivals so far, and by those of the phases that are over
    bool phase;               // of the last arrivals
    int flight_count;
} BarrierOrder;

typedef struct BlockFlights {
    BlockOrder *order;
    ShadowPage *shared;
    WarpFlights *warps;
    BusyWord *words; // NULL until the first flight
    size_t busy;     // how many flights touch them
    BarrierOrder *barriers;
    int barrier_count;
} BlockFlights;

static const Launch *launch_of(const InFlight *flights) {
    return flights->checker->rules->launch;
}

static WarpFlights *flights_of(const InFlight *flights, const Warp *warp) {
    return &flights->slots[warp->block->slot].warps[warp->index];
}

void in_flight_begin_block(InFlight *flights, const Block *block, BlockOrder *order, ShadowPage *shared) {
    const Launch *launch = launch_of(flights);
    if (block->slot == flights->slot_count)
        *ARENA_PUSH(&flights->arena, flights->slots, flights->slot_count) =
            (BlockFlights){order, shared, .warps = ARENA_NEW(&flights->arena, WarpFlights, launch->warps_per_block)};
    BlockFlights *own = &flights->slots[block->slot];
    for (WarpFlights *warp = own->warps; warp < own->warps + launch->warps_per_block; warp++)
        *warp = (WarpFlights){.items = warp->items, .room = warp->room};
    if (own->busy)
        memset(own->words, 0, (launch->shared_bytes / WORD + 1) * sizeof *own->words);
    own->busy = 0;
    for (int i = 0; i < own->barrier_count; i++)
        own->barriers[i] = (BarrierOrder){.state = own->barriers[i].state};
}

void in_flight_close(InFlight *flights) {
    violations_hand_in(&flights->violations, launch_of(flights));
    for (int slot = 0; slot < flights->slot_count; slot++)
        for (int warp = 0; warp < launch_of(flights)->warps_per_block; warp++)
            free(flights->slots[slot].warps[warp].items);
    arena_free(&flights->arena);
}

static uint64_t window_start(const AccessEvent *event) {
    return (uint64_t)(event->window.host - event_owner(event)->shared);
}

static uint32_t thread_lane(const AccessEvent *event, uint32_t lane) {
    return event->issuer ? event->issuer - 1 : lane;
}

static void mark(InFlight *flights, const AccessEvent *event, uint32_t lanes, int change) {
    BlockFlights *owner = &flights->slots[event_owner(event)->slot];
    const uint64_t start = window_start(event);
    if (!owner->words)
        owner->words = ARENA_NEW(&flights->arena, BusyWord, launch_of(flights)->shared_bytes / WORD + 1);
    owner->busy += (size_t)((ptrdiff_t)change * __builtin_popcount(lanes));
    EACH_LANE_IN(lane, lanes) {
        BusyWord *word = &owner->words[(start + event_offset(event, lane)) / WORD];
        for (uint32_t at = 0; at < event->size; at += WORD, word++) {
            word->count[event->access == ACCESS_WRITE] += change;
            word->site = change > 0 ? event->insn->site : word->site;
        }
    }
}

static const char *wait_for(const Insn *work) {
    switch ((AsyncKind)work->async) {
    case ASYNC_COPY:
        return M_("Wait for the copy first, with cp.async.wait_group, __pipeline_wait_prior or its barrier. If another "
                  "thread has started it, that thread waits, and __syncthreads() follows.");
    case ASYNC_BULK_COPY: return M_("Commit the copy, and wait for it with cp.async.bulk.wait_group.read first.");
    case ASYNC_PRODUCT: return M_("Commit the product, and wait for it with wgmma.wait_group first.");
    default: return M_("Wait first at the mbarrier that tracks the copy, for the phase in which it was started.");
    }
}

static void report(InFlight *flights, const AccessEvent *event, uint32_t lane, uint32_t within, const BusyWord *word) {
    const Insn *work = flights->checker->rules->sites[word->site].insn;
    Finding *finding = violations_add(&flights->violations, MESSAGE_ASYNC_RACE, event->insn, work, event->warp,
                                      thread_lane(event, lane), 1);
    if (!finding)
        return;
    char object[256];
    text_print(object, sizeof object, M_("%s in shared memory"),
               element_name(launch_of(flights), element_of(event, event_offset(event, lane) + within), finding).text);
    finding_say_access(finding, event->access, object);
    FINDING_SAY(finding,
                word->count[true] ? M_("%s, which the asynchronous copy on line %d may not have written yet.") " %s"
                : work->async == ASYNC_PRODUCT
                    ? M_("%s, which the wgmma on line %d may not have read yet.") " %s"
                    : M_("%s, which the asynchronous copy on line %d may not have read yet.") " %s",
                work->source->line, wait_for(work));
    text_print(finding->summary, sizeof finding->summary, M_("line %d does not wait for line %d"), finding->line,
               finding->other_line);
}

// Two copies to one place are left to the usual check, which allows them if they bring the same values.
static void check(InFlight *flights, const AccessEvent *event) {
    const BlockFlights *owner = &flights->slots[event_owner(event)->slot];
    const bool writes = event->access != ACCESS_READ, minds_writers = !writes || !event->insn->async;
    const uint64_t start = window_start(event);
    EACH_LANE_IN(lane, owner->busy ? event->mask : 0) {
        const BusyWord *word = &owner->words[(start + event_offset(event, lane)) / WORD];
        for (uint32_t at = 0; at < event->size; at += WORD, word++) {
            if ((minds_writers && word->count[true]) || (writes && word->count[false])) {
                report(flights, event, lane, at, word);
                break;
            }
        }
    }
}

static Flight *add_flight(WarpFlights *warp) {
    if (warp->count == warp->room)
        warp->items = must(reallocarray(warp->items, warp->room = 2 * warp->room + 8, sizeof *warp->items));
    return &warp->items[warp->count++];
}

void in_flight_access(InFlight *flights, const AccessEvent *event) {
    check(flights, event);
    if (!event->insn->async)
        return;
    WarpFlights *warp = flights_of(flights, event->warp);
    Flight *flight = add_flight(warp);
    flight->event = *event;
    flight->barrier = NULL;
    EACH_LANE_IN(lane, event->mask) {
        flight->offset[lane] = event->offset[lane];
        flight->group[lane] = warp->commits[event->insn->async][thread_lane(event, lane)];
    }
    mark(flights, event, event->mask, 1);
}

// The last flight takes the place of one that has no lanes left. Yields whether that has happened.
static bool land(InFlight *flights, WarpFlights *warp, Flight *flight, uint32_t lanes) {
    AccessEvent event = flight->event;
    event.offset = flight->offset;
    event.mask = lanes;
    mark(flights, &event, lanes, -1);
    if (event.access == ACCESS_WRITE)
        race_restamp(flights->checker, flights->slots[event.warp->block->slot].order, &event,
                     flights->slots[event_owner(&event)->slot].shared, window_start(&event));
    if ((flight->event.mask &= ~lanes))
        return false;
    *flight = warp->items[--warp->count];
    return true;
}

// Of the flight's, those that the threads in `mask` have started.
static uint32_t lanes_of(const Flight *flight, const Insn *insn, uint32_t mask) {
    const AccessEvent *event = &flight->event;
    if (flight->barrier || event->insn->async != insn->async)
        return 0;
    return event->mask & (!event->issuer ? mask : mask >> (event->issuer - 1) & 1 ? ALL_LANES : 0);
}

void in_flight_commit(InFlight *flights, const Warp *warp, const Insn *insn, uint32_t mask) {
    EACH_LANE_IN(lane, mask)
        flights_of(flights, warp)->commits[insn->async][lane]++;
}

void in_flight_await(InFlight *flights, const Warp *warp, const Insn *insn, uint32_t mask) {
    WarpFlights *own = flights_of(flights, warp);
    for (size_t i = 0; i < own->count;) {
        Flight *flight = &own->items[i];
        uint32_t over = 0;
        EACH_LANE_IN(lane, lanes_of(flight, insn, mask))
            over |= (uint32_t)(flight->group[lane] + insn->mode <
                               own->commits[insn->async][thread_lane(&flight->event, lane)])
                    << lane;
        i += !(over && land(flights, own, flight, over));
    }
}

static bool phase_of(const Mbarrier *barrier) {
    return barrier->state ? mbarrier_phase(*barrier->state) : barrier->owner->cluster_phase;
}

// A fast thread may arrive for the next phase before a slow one has seen the last end. That arrival orders nothing yet.
static BarrierOrder *order_of(InFlight *flights, const Mbarrier *barrier) {
    BlockFlights *owner = &flights->slots[barrier->owner->slot];
    int i = 0;
    while (i < owner->barrier_count && owner->barriers[i].state != barrier->state)
        i++;
    if (i == owner->barrier_count)
        *ARENA_PUSH(&flights->arena, owner->barriers, owner->barrier_count) = (BarrierOrder){.state = barrier->state};
    BarrierOrder *order = &owner->barriers[i];
    if (order->phase != phase_of(barrier))
        order->ended = order->released;
    order->phase = phase_of(barrier);
    return order;
}

void in_flight_track(InFlight *flights, const Warp *warp, const Insn *insn, uint32_t mask, const Mbarrier *barrier) {
    WarpFlights *own = flights_of(flights, warp);
    BarrierOrder *order = order_of(flights, barrier);
    for (size_t i = 0, count = own->count; i < count; i++) {
        uint32_t lanes = lanes_of(&own->items[i], insn, mask);
        if (!lanes)
            continue;
        if (lanes != own->items[i].event.mask) {
            Flight *rest = add_flight(own);
            *rest = own->items[i];
            rest->event.mask &= ~lanes;
        }
        own->items[i].event.mask = lanes;
        own->items[i].barrier = barrier->state;
        own->items[i].phase = phase_of(barrier);
        order->flight_count++;
    }
}

static void release(InFlight *flights, const Warp *warp, const Mbarrier *barrier, Released *released) {
    order_release(flights->slots[warp->block->slot].order, warp, released,
                  !barrier->state || barrier->owner != warp->block);
}

void in_flight_release(InFlight *flights, const Warp *warp, const Mbarrier *barrier) {
    release(flights, warp, barrier, &order_of(flights, barrier)->released);
}

static void land_tracked(InFlight *flights, const Warp *starter, const Mbarrier *barrier) {
    WarpFlights *own = flights_of(flights, starter);
    int landed = 0;
    for (size_t i = 0; i < own->count;) {
        Flight *flight = &own->items[i];
        if (flight->barrier == barrier->state && flight->phase != phase_of(barrier))
            landed += land(flights, own, flight, flight->event.mask);
        else
            i++;
    }
    if (!landed)
        return;
    BarrierOrder *order = order_of(flights, barrier);
    order->flight_count -= landed;
    release(flights, starter, barrier, &order->released);
    release(flights, starter, barrier, &order->ended);
}

void in_flight_acquire(InFlight *flights, const Warp *warp, const Mbarrier *barrier) {
    const BarrierOrder *order = order_of(flights, barrier);
    const Block *leader = warp->block->leader;
    for (const Block *block = leader; order->flight_count && block && block->leader == leader; block = block->next)
        for (int i = 0; i < launch_of(flights)->warps_per_block; i++)
            land_tracked(flights, &block->warps[i], barrier);
    order_acquire(flights->slots[warp->block->slot].order, warp, &order->ended);
}
