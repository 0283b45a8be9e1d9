#include "sim/locate.h"
#include "sim/atomic.h"
#include "sim/describe.h"
#include "sim/fault.h"

enum { LONGEST_STRING = 1 << 20 };

uint8_t *locate(Warp *warp, const Insn *insn, uint32_t lane, PtxSpace space, uint64_t address, unsigned size,
                Access access) {
    if (warp->executor->pending_adds.host && space != PTX_LOCAL)
        pending_adds_flush(&warp->executor->pending_adds);
    space = space == PTX_GENERIC ? space_of_generic(&address) : space;
    Window window = window_at(warp, insn, lane, space, address, access);
    Window array = space == PTX_LOCAL && insn->op[ARRAY_OPERAND] ? local_array(warp, insn, lane) : window;
    bool inside = range_holds(window.address, window.size, address, size) &&
                  range_holds(array.address, array.size, address, size);
    if (inside && !(address & (size - 1)))
        return window.host + (address - window.address);
    MessageId outside = access == ACCESS_READ ? MESSAGE_OUT_OF_BOUNDS_READ : MESSAGE_OUT_OF_BOUNDS_WRITE;
    Finding *example = fault_count(warp, insn, lane, inside ? MESSAGE_MISALIGNED_ACCESS : outside);
    if (example)
        (inside ? describe_misaligned
                : describe_bad_access)(example, &(LaneAccess){warp, insn, lane, space, address, size, access});
    return NULL;
}

bool locate_string(Warp *warp, const Insn *insn, uint32_t lane, uint64_t address, Text *string) {
    for (text_add(string, ""); string->length < LONGEST_STRING; address++) {
        const uint8_t *byte = locate(warp, insn, lane, PTX_GENERIC, address, 1, ACCESS_READ);
        if (!byte || !*byte)
            return byte;
        text_append(string, (const char *)byte, 1);
    }
    return true;
}
