// Memory that a copy engine or a tensor core reaches on one thread's order, in pieces of up to 16 bytes. Observers hear
// of them 32 at a time, as if each were a lane.
#pragma once
#include "sim/window.h"

enum { PIECE_BYTES = 16 };

typedef struct {
    Warp *warp;
    AccessEvent event;
    uint32_t offset[WARP_SIZE], count;
    bool is_told; // observers are to hear of the next pieces
} Pieces;

void pieces_open(Pieces *pieces, Warp *warp, const Insn *insn, uint32_t lane, PtxSpace space, Access access);
uint8_t *pieces_reach(Pieces *pieces, uint64_t address, uint32_t size); // NULL, with the lane doomed, if it may not
void pieces_close(Pieces *pieces);

// In rows of `width` bytes, the pieces are exchanged by the bits of the row's number. No swizzle has a width of 16.
static inline uint64_t swizzled(uint64_t address, uint32_t width, uint32_t first_row) {
    return address ^ (((address >> 7) - first_row) & (width / PIECE_BYTES - 1)) << 4;
}
