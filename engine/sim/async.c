#include "sim/async.h"
#include "sim/fault.h"
#include "sim/locate.h"
#include "sim/window.h"

const Insn *op_commit(Warp *warp, const Insn *insn, uint32_t mask) {
    OBSERVE(warp->executor, committed, warp, insn, mask);
    return insn + 1;
}

const Insn *op_await(Warp *warp, const Insn *insn, uint32_t mask) {
    OBSERVE(warp->executor, awaited, warp, insn, mask);
    return insn + 1;
}

bool mbarrier_find(const Warp *warp, uint64_t shared_address, Mbarrier *barrier) {
    Window window = shared_window(warp, shared_address);
    if (!range_holds(window.address, window.size, shared_address, sizeof(uint64_t)) ||
        shared_address % sizeof(uint64_t))
        return false;
    barrier->owner = shared_owner(warp, shared_address);
    barrier->state = (uint64_t *)(void *)(window.host + (shared_address - window.address));
    return true;
}

// Takes the lanes that name the same mbarrier as the first of those left. Yields none if that one is no mbarrier.
static uint32_t next_lanes(const Warp *warp, const Insn *insn, uint32_t *left, Mbarrier *barrier) {
    uint64_t address = lane_address(warp, insn, (uint32_t)__builtin_ctz(*left));
    uint32_t lanes = 0;
    EACH_LANE_IN(lane, *left)
        lanes |= (uint32_t)(lane_address(warp, insn, lane) == address) << lane;
    *left &= ~lanes;
    return mbarrier_find(warp, shared_address_of(insn, address), barrier) ? lanes : 0;
}

#define TELL_OF_MBARRIERS(name, event)                                                                                 \
    const Insn *name(Warp *warp, const Insn *insn, uint32_t mask) {                                                    \
        while (mask && warp->executor->watcher_count) {                                                                \
            Mbarrier barrier;                                                                                          \
            uint32_t lanes = next_lanes(warp, insn, &mask, &barrier);                                                  \
            if (lanes)                                                                                                 \
                OBSERVE(warp->executor, event, warp, insn, lanes, &barrier);                                           \
        }                                                                                                              \
        return insn + 1;                                                                                               \
    }
TELL_OF_MBARRIERS(op_track, tracked)
TELL_OF_MBARRIERS(op_release, released)
TELL_OF_MBARRIERS(op_acquire, acquired)

const Insn *op_load_part(Warp *warp, const Insn *insn, uint32_t mask) {
    EACH_LANE_IN(lane, mask) {
        uint32_t words[4] = {0}, size = row32(warp, insn->fragments->sources[0])[lane];
        for (uint32_t i = 0; i < size && i < sizeof words; i++) {
            const uint8_t *byte =
                locate(warp, insn, lane, insn->space, lane_address(warp, insn, lane) + i, 1, ACCESS_READ);
            if (!byte)
                break;
            ((uint8_t *)words)[i] = *byte;
        }
        for (int i = 0; i < insn->count; i++)
            row32(warp, insn->op[i])[lane] = words[i];
    }
    return warp_go_on(warp, insn);
}
