// op[0] takes the old value, op[1] is the operand, and op[2] the second one of a compare-and-swap.
#include "sim/atomic.h"
#include "sim/fault.h"
#include "sim/hang.h"
#include "sim/locate.h"
#include "sim/mbarrier.h"
#include "sim/number.h"
#include "sim/route.h"

#include <stdlib.h>

// Of an allocation that additions are gathered for, and how many of them one addition pays for looking through.
enum { MOST_PENDING_WORDS = 16384, WORDS_PER_ADDITION = 4 };

static uint16_t combine_narrow(const Insn *insn, uint16_t old, uint16_t b) {
    bool is_half = insn->type == PTX_f16 || insn->type == PTX_f16x2;
    double x = (is_half ? half_to_real : bfloat_to_real)(old), y = (is_half ? half_to_real : bfloat_to_real)(b);
    double result = insn->mode == ATOMIC_ADD ? x + y : insn->mode == ATOMIC_MIN ? REAL_MIN(x, y) : REAL_MAX(x, y);
    return (is_half ? half_from_real : bfloat_from_real)(result);
}

static uint64_t add(const Insn *insn, uint64_t old, uint64_t b, bool in_shared) {
    switch (insn->type) {
    case PTX_f64: {
        double x = double_of_bits(old), y = double_of_bits(b);
        if (!in_shared && (isnan(x) || isnan(y))) // global memory's adder passes on even a signalling NaN
            return isnan(y) ? b : old;
        return bits_of_double(x + y);
    }
    case PTX_f32: {
        float x = float_of_bits((uint32_t)old), y = float_of_bits((uint32_t)b);
        return bits_of_float(canonical(in_shared ? x + y : flushed(flushed(x) + flushed(y))));
    }
    default: return old + b;
    }
}

static bool less(const Insn *insn, uint64_t a, uint64_t b) {
    return insn->type == PTX_s32 ? (int32_t)a < (int32_t)b : insn->type == PTX_s64 ? (int64_t)a < (int64_t)b : a < b;
}

ALWAYS_INLINE uint64_t combine(const Insn *insn, uint64_t old, uint64_t b, uint64_t c, bool in_shared) {
    if (insn->type >= PTX_f16 && insn->type <= PTX_bf16x2)
        return combine_narrow(insn, (uint16_t)old, (uint16_t)b) |
               (insn->width == 4 ? (uint32_t)combine_narrow(insn, (uint16_t)(old >> 16), (uint16_t)(b >> 16)) << 16
                                 : 0);
    switch ((AtomicMode)insn->mode) {
    case ATOMIC_ADD: return add(insn, old, b, in_shared);
    case ATOMIC_MIN: return less(insn, old, b) ? old : b;
    case ATOMIC_MAX: return less(insn, old, b) ? b : old;
    case ATOMIC_INC: return old >= b ? 0 : old + 1;
    case ATOMIC_DEC: return old == 0 || old > b ? b : old - 1;
    case ATOMIC_AND: return old & b;
    case ATOMIC_OR: return old | b;
    case ATOMIC_XOR: return old ^ b;
    case ATOMIC_EXCH: return b;
    case ATOMIC_CAS: return old == b ? c : old;
    case ATOMIC_ARRIVE: return mbarrier_after(old, b);
    }
    return old;
}

// A block's shared memory belongs to one host thread, and needs none of the host's atomics.
// NOLINTBEGIN(bugprone-macro-parentheses): Word is a type
#define UPDATE(bits, Word)                                                                                             \
    static uint64_t update_##bits(const Insn *insn, void *memory, Word b, Word c, bool in_shared) {                    \
        Word *word = memory, old = __atomic_load_n(word, __ATOMIC_ACQUIRE);                                            \
        for (;;) {                                                                                                     \
            Word wanted = (Word)combine(insn, old, b, c, in_shared);                                                   \
            if (in_shared)                                                                                             \
                *word = wanted;                                                                                        \
            if (in_shared || wanted == old ||                                                                          \
                __atomic_compare_exchange_n(word, &old, wanted, true, __ATOMIC_SEQ_CST, __ATOMIC_ACQUIRE))             \
                return old;                                                                                            \
        }                                                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)
UPDATE(16, uint16_t)
UPDATE(32, uint32_t)
UPDATE(64, uint64_t)

// `route` is NULL if the lanes must be found one by one.
static const Insn *update_lanes(Warp *warp, const Insn *insn, uint32_t mask, const Route *route, uint8_t *host) {
    bool counts = insn->mode == ATOMIC_ADD && (insn->type == PTX_u32 || insn->type == PTX_s32);
    uint32_t *olds = row32(warp, insn->op[0]);
    const uint32_t *bs = row32(warp, insn->op[1]), *cs = row32(warp, insn->op[2]);
    EACH_LANE_IN(lane, mask) {
        uint64_t address = route ? 0 : lane_address(warp, insn, lane);
        void *memory = route ? host + route->offset[lane]
                             : locate(warp, insn, lane, insn->space, address, insn->width, ACCESS_ATOMIC);
        if (!memory)
            continue;
        bool in_shared = route ? route->event.space == PTX_SHARED
                               : (insn->space == PTX_GENERIC ? space_of_generic(&address) : insn->space) == PTX_SHARED;
        uint32_t b = bs[lane];
        if (counts && in_shared) {
            olds[lane] = *(uint32_t *)memory;
            *(uint32_t *)memory += b;
        } else if (counts) {
            olds[lane] = __atomic_fetch_add((uint32_t *)memory, b, __ATOMIC_SEQ_CST);
        } else if (insn->width == 8) {
            row64(warp, insn->op[0])[lane] =
                update_64(insn, memory, row64(warp, insn->op[1])[lane], row64(warp, insn->op[2])[lane], in_shared);
        } else if (insn->width == 4) {
            olds[lane] = (uint32_t)update_32(insn, memory, b, cs[lane], in_shared);
        } else {
            olds[lane] = (uint32_t)update_16(insn, memory, (uint16_t)b, (uint16_t)cs[lane], in_shared);
        }
    }
    return route ? insn + 1 : warp_go_on(warp, insn);
}

void pending_adds_flush(PendingAdds *pending_adds) {
    if (!pending_adds->host)
        return;
    for (uint32_t word = pending_adds->first; word < pending_adds->end; word++) {
        if (pending_adds->sums[word])
            __atomic_fetch_add((uint32_t *)(void *)pending_adds->host + word, pending_adds->sums[word],
                               __ATOMIC_SEQ_CST);
        pending_adds->sums[word] = 0;
    }
    pending_adds->wasteful =
        pending_adds->end - pending_adds->first > pending_adds->count * WORDS_PER_ADDITION + WARP_SIZE;
    pending_adds->host = NULL;
}

// Cores that add to the same few words spend their time passing them to and fro. So where nobody looks at the old
// values, a core sums up its additions, and makes them when it next uses the allocation otherwise, waits or is done.
ALWAYS_INLINE bool defer_add(Warp *warp, const Insn *insn, const Route *route, uint64_t into) {
    PendingAdds *pending_adds = &warp->executor->pending_adds;
    const Window *window = &route->event.window;
    if (pending_adds->wasteful || route->event.space != PTX_GLOBAL ||
        window->size > MOST_PENDING_WORDS * sizeof(uint32_t) || window->address == (uintptr_t)window->host ||
        !route->mask)
        return false;
    if (pending_adds->host != window->host) {
        pending_adds_flush(pending_adds);
        pending_adds->sums =
            pending_adds->sums ? pending_adds->sums : must(calloc(MOST_PENDING_WORDS, sizeof *pending_adds->sums));
        *pending_adds = (PendingAdds){window->host,         pending_adds->sums,    MOST_PENDING_WORDS, 0, 0,
                                      pending_adds->serial, pending_adds->wasteful};
    }
    uint32_t first = (uint32_t)(into / sizeof(uint32_t)), end = first + route->extent / (uint32_t)sizeof(uint32_t);
    pending_adds->first = first < pending_adds->first ? first : pending_adds->first;
    pending_adds->end = end > pending_adds->end ? end : pending_adds->end;
    pending_adds->count += WARP_SIZE;
    uint32_t *sums = pending_adds->sums + first;
    const uint32_t *addends = row32(warp, insn->op[1]);
    if (route->mask == ALL_LANES) {
        ONE_BY_ONE(lane)
            *(uint32_t *)(void *)((char *)sums + route->offset[lane]) += addends[lane];
        return true;
    }
    EACH_LANE_IN(lane, route->mask)
        sums[route->offset[lane] / sizeof(uint32_t)] += addends[lane];
    return true;
}

ALWAYS_INLINE const Insn *atomic(Warp *warp, const Insn *insn, uint32_t mask, bool may_defer) {
    Executor *executor = warp->executor;
    Route *route = &executor->routes[insn->site];
    uint64_t into = 0;
    if (executor->probed_spaces)
        return probe_write(warp, insn, mask);
    if (!route_fits(route, warp, insn, mask, &into) && !route_learn(route, warp, insn, mask, ACCESS_ATOMIC, &into)) {
        address_compute(warp, insn, mask);
        if (executor->watcher_count)
            observe_scattered(warp, insn, mask, ACCESS_ATOMIC);
        return update_lanes(warp, insn, mask, NULL, NULL);
    }
    if (executor->watcher_count)
        route_tell(route, warp, into);
    if (may_defer && defer_add(warp, insn, route, into)) {
        warp->seen +=
            (uint32_t)++executor->pending_adds.serial; // in place of the poll, whose answers would keep changing
        warp->polled = warp->polled_since_clock = true;
        return insn_after_leap(insn);
    }
    if (executor->pending_adds.host == route->event.window.host)
        pending_adds_flush(&executor->pending_adds);
    address_compute(warp, insn, mask); // for the poll
    return update_lanes(warp, insn, mask, route, route_host(route, warp) + into);
}

VECTORISED const Insn *op_atomic(Warp *warp, const Insn *insn, uint32_t mask) {
    return atomic(warp, insn, mask, false);
}

VECTORISED const Insn *op_defer_add(Warp *warp, const Insn *insn, uint32_t mask) {
    return atomic(warp, insn, mask, true);
}
