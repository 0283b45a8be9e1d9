#include "sim/atomic.h"
#include "sim/fault.h"
#include "sim/hang.h"
#include "sim/locate.h"
#include "sim/movers.h"
#include "sim/written.h"

// A traced warp runs in another loop, so it has to leave this one.
static const Insn *begin_trace(Warp *warp, const Insn *insn) {
    warp->trace_asked = false;
    warp->traced = true;
    return warp_divert(warp, insn, warp->active, (Path){.at = insn + 1});
}

static const Insn *move_one_by_one(Warp *warp, const Insn *insn, uint32_t mask, Access access) {
    if (warp->executor->watcher_count)
        observe_scattered(warp, insn, mask, access);
    EACH_LANE_IN(lane, mask) {
        const uint64_t address = lane_address(warp, insn, lane);
        const bool is_aligned = address % ((uint64_t)insn->width * insn->count) == 0;
        const unsigned count = insn->count - (insn->mode == LOAD_OF_THREE && is_aligned);
        uint8_t *memory = locate(warp, insn, lane, insn->space, address, insn->width * count, access);
        if (memory)
            move_lane(warp->rows, insn, lane, memory, insn->width, count, access);
    }
    return warp->trace_asked && !warp->dying ? begin_trace(warp, insn) : warp_go_on(warp, insn);
}

// Each lane has a stack of its own. False, with nothing done, if a lane is elsewhere or out of bounds.
VECTORISED static bool move_in_stacks(Warp *warp, const Insn *insn, uint32_t mask, Access access) {
    const uint32_t size = (uint32_t)insn->width * insn->count, first = (uint32_t)__builtin_ctz(mask);
    const uint64_t added = (uint64_t)insn->offset - (insn->space == PTX_GENERIC ? SIM_LOCAL_WINDOW : 0),
                   *addresses = row64(warp, insn->op[ADDRESS_OPERAND]), *frames = row64(warp, ROW_FRAME);
    const uint32_t number = insn->op[ARRAY_OPERAND], stack_bytes = warp->executor->launch->stack_bytes;
    const Slot array = number ? warp->executor->launch->program->local_arrays[number - 1] : (Slot){0, UINT32_MAX};
    const uint32_t in_frame = number ? UINT32_MAX : 0;
    uint32_t offset[WARP_SIZE], refused = 0;
    if (insn->narrow || size > array.size)
        return false;
    EACH_LANE(lane) {
        uint64_t address = addresses[lane] + added;
        uint32_t low = offset[lane] = (uint32_t)address, top = warp->stack_top[lane];
        uint32_t outside = (low > top) | (top - low < size) |
                           (low - ((uint32_t)frames[lane] & in_frame) - array.offset > array.size - size);
        refused |= ((uint32_t)(address >> 32) | outside | (low & (size - 1))) & in_mask_32(mask, lane);
    }
    if (refused)
        return false;
    const AccessEvent event = {.warp = warp,
                               .insn = insn,
                               .access = access,
                               .space = PTX_LOCAL,
                               .mask = mask,
                               .size = size,
                               .window = window_at(warp, insn, first, PTX_LOCAL, 0, access),
                               .offset = offset};
    OBSERVE(warp->executor, access, &event);
    Route route;
    route.event.mask = mask;
    EACH_LANE(lane)
        route.offset[lane] = offset[lane] + (uint32_t)lane * stack_bytes;
    mover_for(insn, access, LANES_SOME)(warp, insn, &route, warp->stacks);
    return true;
}

// These three stay out of line, so that the usual way through a handler saves no registers.
__attribute__((noinline)) static const Insn *move_in_trace(Warp *warp, const Insn *insn, const Route *route) {
    route->move(warp, insn, route, route->event.window.host + route->event.start);
    return warp->trace_asked ? begin_trace(warp, insn) : insn + 1;
}

__attribute__((noinline)) static const Insn *move_with_care(Warp *warp, Route *route, uint64_t into) {
    const AccessEvent *event = &route->event;
    if (warp->executor->pending_adds.host == event->window.host)
        pending_adds_flush(&warp->executor->pending_adds);
    route_tell(route, warp, into);
    if (warp->traced || warp->trace_asked)
        return move_in_trace(warp, event->insn, route);
    return route->move(warp, event->insn, route, event->window.host + event->start);
}

__attribute__((noinline)) static const Insn *move_anew(Warp *warp, const Insn *insn, uint32_t mask, Access access) {
    Route *route = &warp->executor->routes[insn->site];
    uint64_t into = 0;
    if (route_learn(route, warp, insn, mask, access, &into))
        return move_with_care(warp, route, into);
    address_compute(warp, insn, mask);
    if ((insn->space == PTX_LOCAL || insn->space == PTX_GENERIC) && move_in_stacks(warp, insn, mask, access))
        return warp->trace_asked ? begin_trace(warp, insn) : insn + 1;
    return move_one_by_one(warp, insn, mask, access);
}

ALWAYS_INLINE const Insn *follow(Warp *warp, const Insn *insn, Route *route, uint64_t into) {
    const Executor *executor = warp->executor;
    if (executor->watcher_count || executor->pending_adds.host == route->event.window.host)
        return move_with_care(warp, route, into);
    return route->move(warp, insn, route, route_host(route, warp) + into);
}

// A warp's access mostly moves on by the same step, from block to block or from round to round. The host's caches are
// asked for what it will need some steps on, since the interpreter hides that pattern from them.
ALWAYS_INLINE void look_ahead(const Warp *warp, Route *route, uint64_t into) {
    enum { STEPS_AHEAD = 2 };
    const Window *window = &route->event.window;
    uint64_t ahead = into + (uint64_t)((int64_t)(int32_t)((uint32_t)into - route->into[warp->index]) * STEPS_AHEAD);
    route->into[warp->index] = (uint32_t)into;
    if (ahead > route->room)
        return;
    route->event.ahead = ahead;
    EACH_EIGHT(lane)
        __builtin_prefetch(window->host + ahead + route->offset[lane]);
    if (window->written && warp->executor->watcher_count) {
        __builtin_prefetch(window->written + (ahead + route->offset[0]) / WRITTEN_WORD);
        __builtin_prefetch(window->written + (ahead + route->offset[WARP_SIZE - 1]) / WRITTEN_WORD);
    }
}

ALWAYS_INLINE const Insn *move(Warp *warp, const Insn *insn, uint32_t mask, Access access) {
    Route *route = &warp->executor->routes[insn->site];
    uint64_t into = 0;
    if (!route_fits(route, warp, insn, mask, &into))
        return move_anew(warp, insn, mask, access);
    if (insn->quick == op_move_as_before && into <= UINT32_MAX) {
        route->fitting |= 1U << warp->index;
        route->into[warp->index] = (uint32_t)into;
    } else if (insn->quick != op_move_as_before && route->event.space == PTX_GLOBAL) {
        look_ahead(warp, route, into);
    }
    return follow(warp, insn, route, into);
}

VECTORISED const Insn *op_load(Warp *warp, const Insn *insn, uint32_t mask) {
    return move(warp, insn, mask, ACCESS_READ);
}

VECTORISED const Insn *op_store(Warp *warp, const Insn *insn, uint32_t mask) {
    return warp->executor->probed_spaces ? probe_write(warp, insn, mask) : move(warp, insn, mask, ACCESS_WRITE);
}

// The usual case, a whole warp at a[i] in global memory, has little to ask.
VECTORISED const Insn *op_move_indexed(Warp *warp, const Insn *insn, uint32_t mask) {
    Route *route = &warp->executor->routes[insn->site];
    uint64_t into = 0;
    if ((mask & route->mask) != ALL_LANES || warp->executor->probed_spaces)
        return insn->run(warp, insn, mask);
    if (!route_fits_indexed(route, warp, insn, ALL_LANES, &into))
        return move_anew(warp, insn, mask, insn->role == ROLE_LOAD ? ACCESS_READ : ACCESS_WRITE);
    look_ahead(warp, route, into);
    if (warp->executor->watcher_count || warp->executor->pending_adds.host == route->event.window.host)
        return move_with_care(warp, route, into);
    return route->move(warp, insn, route, route->event.window.host + into);
}

const Insn *op_move_as_before(Warp *warp, const Insn *insn, uint32_t mask) {
    Route *route = &warp->executor->routes[insn->site];
    if (route->mask != mask || !(route->fitting >> warp->index & 1) || warp->executor->probed_spaces)
        return insn->run(warp, insn, mask);
    return follow(warp, insn, route, route->into[warp->index]);
}
