// How the lanes of a memory instruction lay to each other when it last ran. Mostly they lie so again, further on in
// the same window. Then one comparison stands for the 32 bounds checks, and the way to move the data is known.
#pragma once
#include "sim/window.h"

// `host` is where the lowest of the lanes points.
typedef const Insn *Mover(Warp *warp, const Insn *insn, const Route *route, uint8_t *host);

typedef struct {
    AccessHandler *hear;
    void *state;
} Listener;

struct Route {
    _Alignas(64) uint32_t offset[WARP_SIZE]; // from the lowest address
    uint32_t mask;                           // 0 if nothing is to be remembered
    uint32_t extent;                         // from the lowest address to the end of the highest access
    uint64_t origin, room; // the window's address as the kernel has it, and how far in the lowest address may lie
    uint64_t in_block;     // the window's place in shared memory
    Mover *move;
    AccessEvent event;
    // Where the addresses are the same in every block: the warps that have been seen to fit, and how far in each lies.
    // Otherwise `into` has the low bits of where each was the last time.
    uint32_t fitting, into[MOST_BLOCK_THREADS / WARP_SIZE];
    bool knows_listeners;
    Listener listeners[MOST_OBSERVERS + 1]; // up to one that is empty
};

void routes_open(Executor *executor);
void routes_close(Executor *executor);
void routes_forget(Executor *executor); // and the windows

// Both yield how far into the window the lowest address lies. False from the second means that the lanes must be taken
// one by one, and says nothing yet about faults.
ALWAYS_INLINE bool route_fits(const Route *route, const Warp *warp, const Insn *insn, uint32_t mask, uint64_t *into);
bool route_learn(Route *route, const Warp *warp, const Insn *insn, uint32_t mask, Access access, uint64_t *into);

Mover *mover_for(const Insn *insn, Access access, LaneLayout layout); // movers.c

ALWAYS_INLINE bool route_reaches(const Route *route, uint64_t lowest, uint64_t *into) {
    *into = lowest - route->origin;
    return *into <= route->room && !(lowest & (route->event.size - 1));
}

// NOLINTBEGIN(bugprone-macro-parentheses): Word is a type
#define ROUTE_FITS(bits, Word)                                                                                         \
    ALWAYS_INLINE bool route_fits_##bits(const Route *route, const Word *row, Word added, uint64_t *into) {            \
        int first = __builtin_ctz(route->mask);                                                                        \
        Word lowest = row[first] - route->offset[first], differs = 0;                                                  \
        if (route->mask == ALL_LANES) {                                                                                \
            ALL_AT_ONCE(lane)                                                                                          \
                differs |= (row[lane] - route->offset[lane]) ^ lowest;                                                 \
        } else {                                                                                                       \
            ALL_AT_ONCE(lane)                                                                                          \
                differs |= ((row[lane] - route->offset[lane]) ^ lowest) & in_mask_##bits(route->mask, lane);           \
        }                                                                                                              \
        return !differs && route_reaches(route, (Word)(lowest + added), into);                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)
ROUTE_FITS(32, uint32_t)
ROUTE_FITS(64, uint64_t)

ALWAYS_INLINE uint64_t indexed_address(const Warp *warp, const Insn *insn, uint32_t index) {
    const IndexedAddress *address = insn->indexed;
    return *row64(warp, address->base) + (((uint64_t)(index ^ address->sign) - address->sign) << address->shift) +
           (uint64_t)insn->offset;
}

// `mask` is the route's.
ALWAYS_INLINE bool route_fits_indexed(const Route *route, const Warp *warp, const Insn *insn, uint32_t mask,
                                      uint64_t *into) {
    const uint32_t *index = row32(warp, insn->indexed->index), shift = insn->indexed->shift;
    const int first = __builtin_ctz(mask);
    const uint32_t lowest = index[first] - (route->offset[first] >> shift);
    Eight differs = {0};
    EACH_EIGHT(lane) {
        Eight own = (*(const Eight *)&index[lane] - (*(const Eight *)&route->offset[lane] >> shift)) ^ lowest;
        differs |= own & (Eight)((*(const Eight *)&lane_bits_32[lane] & mask) != 0);
    }
    bool wraps = (uint64_t)(lowest ^ insn->indexed->sign) + (route->extent >> shift) > UINT32_MAX;
    return !any_of_eight(&differs) && !wraps && route_reaches(route, indexed_address(warp, insn, lowest), into);
}

ALWAYS_INLINE bool route_fits(const Route *route, const Warp *warp, const Insn *insn, uint32_t mask, uint64_t *into) {
    uint32_t row = insn->op[ADDRESS_OPERAND];
    if (insn->indexed)
        return route->mask == mask && route_fits_indexed(route, warp, insn, mask, into);
    return route->mask == mask && (insn->narrow ? route_fits_32(route, row32(warp, row), (uint32_t)insn->offset, into)
                                                : route_fits_64(route, row64(warp, row), (uint64_t)insn->offset, into));
}

// Of the window, for this warp.
ALWAYS_INLINE uint8_t *route_host(const Route *route, const Warp *warp) {
    return route->event.space == PTX_SHARED ? warp->block->shared + route->in_block : route->event.window.host;
}

void route_find_listeners(Route *route, const Executor *executor);

ALWAYS_INLINE void route_tell(Route *route, const Warp *warp, uint64_t into) {
    route->event.warp = warp;
    route->event.window.host = route_host(route, warp);
    route->event.start = into;
    if (!route->knows_listeners)
        route_find_listeners(route, warp->executor);
    for (const Listener *listener = route->listeners; listener->hear; listener++)
        listener->hear(listener->state, &route->event);
}
