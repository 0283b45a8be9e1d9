// Follows what a core's threads have read from unwritten shared or local memory, to learn whether it is ever used. The
// spare threads of a last block often compute with garbage and drop the result, and compilers load ahead of a test.
#pragma once
#include "sanitizer/undefined.h"
#include "sim/observer.h"

// Set `launch` in a zeroed one.
typedef struct {
    const Launch *launch;
    Arena arena;
    struct GarbageBlock *blocks; // by slot
    int block_count;
    bool *used;    // by the site of the read
    Taint storing; // what the running instruction puts in shared memory
    bool has_any;  // until then garbage_access_shared has nothing to do
} Garbage;

void garbage_begin_block(Garbage *garbage, const Block *block);
void garbage_read(Garbage *garbage, const AccessEvent *event, uint32_t lane, unsigned elements); // a bit for each
void garbage_access_shared(Garbage *garbage, const AccessEvent *event, uint64_t start); // where its window begins
void garbage_exchange(Garbage *garbage, const Warp *warp, const Insn *insn, uint32_t mask);
void garbage_shuffled(Garbage *garbage, const Warp *warp, const Insn *insn, uint32_t mask, const uint8_t *sources);
void garbage_step(Garbage *garbage, const Warp *warp, const Insn *insn);
void garbage_free(Garbage *garbage);
