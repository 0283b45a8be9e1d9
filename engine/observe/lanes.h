// What the addresses of one warp's request cost: the sectors and lines that they touch, and their wavefronts in shared
// memory.
#pragma once
#include "sim/observer.h"

enum { SECTOR_BYTES = 32, LINE_BYTES = 128, SECTORS_PER_LINE = LINE_BYTES / SECTOR_BYTES, BANKS = 32 };

typedef struct {
    uint64_t line[WARP_SIZE];   // its address, divided by LINE_BYTES
    uint8_t sectors[WARP_SIZE]; // a bit for each
    int line_count, sector_count;
    int bytes;      // lanes with one address count once
    int wavefronts; // through L1
} Spread;

void lanes_spread(const AccessEvent *event, Spread *spread);

static inline unsigned sectors_in(unsigned bits) {
    return 0x4332322132212110U >> 4 * bits & 15;
}

typedef struct {
    int count, ideal;
} Wavefronts;

// For a shared access of `size` bytes that begins `lead` bytes before the event's addresses.
Wavefronts lanes_banks(const AccessEvent *event, uint32_t size, uint32_t lead);

// The different addresses of a request, each with how many lanes have it.
typedef struct {
    uint64_t address[WARP_SIZE];
    uint8_t lanes[WARP_SIZE];
    int count, most;
} DistinctAddresses;

void lanes_distinct(const AccessEvent *event, DistinctAddresses *addresses);

// What a lane of a store instruction is about to write.
ALWAYS_INLINE void lanes_gather_stored(const AccessEvent *event, uint32_t lane, uint8_t *bytes) {
    const Insn *insn = event->insn;
    for (size_t i = 0; i < insn->count; i++) {
        const uint8_t *row = event->warp->rows + insn->op[i];
        if (insn->width == 4)
            memcpy(bytes + 4 * i, row + (size_t)4 * lane, 4);
        else
            memcpy(bytes + i * insn->width, row + (size_t)lane * (insn->width == 8 ? 8 : 4), insn->width);
    }
}
