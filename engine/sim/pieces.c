#include "sim/pieces.h"
#include "sim/atomic.h"
#include "sim/locate.h"

void pieces_open(Pieces *pieces, Warp *warp, const Insn *insn, uint32_t lane, PtxSpace space, Access access) {
    *pieces = (Pieces){.warp = warp, .is_told = warp->executor->watcher_count > 0};
    pieces->event = (AccessEvent){
        .warp = warp, .insn = insn, .access = access, .space = space, .offset = pieces->offset, .issuer = lane + 1};
    pending_adds_flush(&warp->executor->pending_adds);
}

void pieces_close(Pieces *pieces) {
    if (!pieces->count)
        return;
    pieces->event.mask = ALL_LANES >> (WARP_SIZE - pieces->count);
    OBSERVE(pieces->warp->executor, access, &pieces->event);
    pieces->event.continues = true;
    pieces->count = 0;
}

uint8_t *pieces_reach(Pieces *pieces, uint64_t address, uint32_t size) {
    AccessEvent *event = &pieces->event;
    Window *window = &event->window;
    if (!range_holds(window->address, window->size, address, size)) {
        pieces_close(pieces);
        *window = window_at(pieces->warp, event->insn, event->issuer - 1, event->space, address, event->access);
    }
    if (!range_holds(window->address, window->size, address, size) || address & (size - 1))
        return locate(pieces->warp, event->insn, event->issuer - 1, event->space, address, size, event->access);
    uint64_t into = address - window->address, start = into >> 31 << 31;
    if (pieces->is_told) {
        if (pieces->count == WARP_SIZE || size != event->size || start != event->start)
            pieces_close(pieces);
        event->size = size;
        event->start = start;
        pieces->offset[pieces->count++] = (uint32_t)(into - start);
    }
    return window->host + into;
}
