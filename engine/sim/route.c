#include "sim/route.h"

#include <stdlib.h>

enum { REACH = 1 << 29 }; // from the first lane's address, either way, so that offsets have 32 bits

void routes_open(Executor *executor) {
    size_t count = executor->launch->program->site_count + 1;
    executor->windows = must(malloc(count * sizeof(Window)));
    executor->routes = must(aligned_alloc(_Alignof(Route), count * sizeof(Route)));
    routes_forget(executor);
}

void routes_close(Executor *executor) {
    free(executor->windows);
    free(executor->routes);
}

void routes_forget(Executor *executor) {
    for (uint32_t site = 0; site < executor->launch->program->site_count; site++) {
        executor->windows[site] = (Window){0};
        executor->routes[site].mask = 0;
        executor->routes[site].knows_listeners = false;
        executor->routes[site].event = (AccessEvent){.offset = executor->routes[site].offset};
        memset(executor->routes[site].into, 0, sizeof executor->routes[site].into);
    }
}

void route_find_listeners(Route *route, const Executor *executor) {
    const Insn *insn = route->event.insn;
    bool is_plain = (insn->run == op_load || insn->run == op_store) && insn->space != PTX_GENERIC && !insn->async;
    Listener *next = route->listeners;
    for (const Watcher *watcher = executor->watchers; watcher < executor->watchers + executor->watcher_count;
         watcher++) {
        const SimObserver *observer = watcher->observer;
        *next = (Listener){is_plain && observer->access_for ? observer->access_for(watcher->state, &route->event)
                                                            : observer->access,
                           watcher->state};
        next += next->hear != NULL;
    }
    *next = (Listener){0};
    route->knows_listeners = true;
}

// Each lane's address less the first's, plus REACH. False if one is out of reach.
ALWAYS_INLINE bool measure(const Warp *warp, const Insn *insn, uint32_t mask, uint32_t *steps) {
    int first = __builtin_ctz(mask);
    if (insn->indexed) {
        const uint32_t *index = row32(warp, insn->indexed->index), shift = insn->indexed->shift,
                       sign = insn->indexed->sign, reach = REACH >> shift;
        uint32_t from = index[first], all = 0;
        ALL_AT_ONCE(lane) {
            uint32_t step = (index[lane] - from) & in_mask_32(mask, lane);
            uint32_t wraps = (0 - (uint32_t)(((from + step) ^ sign) < (from ^ sign))) ^ (0 - (step >> 31));
            all |= (step + reach) | wraps;
            steps[lane] = (step << shift) + REACH;
        }
        return all < 2 * reach;
    }
    if (insn->narrow) {
        const uint32_t *row = row32(warp, insn->op[ADDRESS_OPERAND]);
        uint32_t from = row[first], all = 0;
        ALL_AT_ONCE(lane)
            all |= steps[lane] = ((row[lane] - from) & in_mask_32(mask, lane)) + REACH;
        return all < 2 * REACH;
    }
    const uint64_t *row = row64(warp, insn->op[ADDRESS_OPERAND]);
    uint64_t from = row[first], all = 0;
    ALL_AT_ONCE(lane) {
        uint64_t step = ((row[lane] - from) & in_mask_64(mask, lane)) + REACH;
        all |= step;
        steps[lane] = (uint32_t)step;
    }
    return all < (uint64_t)2 * REACH;
}

ALWAYS_INLINE LaneLayout layout_of(const uint32_t *offset, uint32_t size) {
    uint32_t stride = offset[1] - offset[0];
    if (stride && stride != size)
        return LANES_ALL;
    Eight rise = (Eight){0, 1, 2, 3, 4, 5, 6, 7} * stride, differs = {0};
    for (int lane = 0; lane < WARP_SIZE; lane += EIGHT)
        differs |= *(const Eight *)&offset[lane] ^ (rise + offset[lane]);
    return any_of_eight(&differs) ? LANES_ALL : stride ? LANES_IN_EIGHTS : LANES_SAME_IN_EIGHTS;
}

VECTORISED bool route_learn(Route *route, const Warp *warp, const Insn *insn, uint32_t mask, Access access,
                            uint64_t *into) {
    const uint32_t first = (uint32_t)__builtin_ctz(mask), size = (uint32_t)insn->width * insn->count;
    const uint64_t given = insn->indexed ? indexed_address(warp, insn, row32(warp, insn->indexed->index)[first])
                                         : lane_address(warp, insn, first);
    uint64_t address = given;
    PtxSpace space = insn->space == PTX_GENERIC ? space_of_generic(&address) : insn->space;
    uint32_t steps[WARP_SIZE], least = UINT32_MAX, most = 0, bits = 0, *offset = route->offset;
    if (space == PTX_LOCAL || (space == PTX_SHARED && shared_owner(warp, address) != warp->block) ||
        !measure(warp, insn, mask, steps))
        return false;
    ALL_AT_ONCE(lane) {
        least = steps[lane] < least ? steps[lane] : least;
        most = steps[lane] > most ? steps[lane] : most;
        bits |= steps[lane];
    }
    Window window = window_at(warp, insn, first, space, address, access);
    if (bits & (size - 1) || most - least + size > window.size)
        return false;
    ALL_AT_ONCE(lane)
        offset[lane] = steps[lane] - least;
    LaneLayout layout = mask == ALL_LANES ? layout_of(offset, size) : LANES_SOME;
    const uint32_t basic_block = EIGHT * size;
    route->mask = heap_claims(address) ? 0 : mask; // a block of the heap can be freed at any time
    route->fitting = 0;
    route->extent = most - least + size;
    route->origin = window.address + (given - address);
    route->room = window.size - route->extent;
    route->in_block = space == PTX_SHARED ? (uint64_t)(window.host - warp->block->shared) : 0;
    route->move = access == ACCESS_ATOMIC ? NULL : mover_for(insn, access, layout);
    AccessEvent *event = &route->event; // filled in place, since lanes that scatter come here every time
    event->insn = insn;
    event->access = access;
    event->space = space;
    event->mask = mask;
    event->size = size;
    event->contiguous = layout == LANES_IN_EIGHTS && !offset[0] && offset[8] == basic_block &&
                        offset[16] == 2 * basic_block && offset[24] == 3 * basic_block;
    event->layout = layout;
    if (window.address != event->window.address || window.size != event->window.size ||
        window.host != event->window.host) {
        route->knows_listeners &= window.address == event->window.address;
        event->window = window;
    }
    event->ahead = 0;
    event->pattern = ++warp->executor->pattern_count;
    return route_reaches(route, given - offset[first], into);
}
