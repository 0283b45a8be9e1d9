// Follows what a core's threads have read from unwritten shared or local memory, to learn whether it is ever used. The
// spare threads of a last block often compute with garbage and drop the result, and compilers load ahead of a test.
#pragma once
#include "sanitizer/register_taint.h"
#include "sim/observer.h"

// Set `launch` in a zeroed one.
typedef struct {
    const Launch *launch;
    Arena arena;
    struct BlockTaint *blocks; // by slot
    int block_count;
    bool *used;    // by the site of the read
    Taint storing; // what the running instruction puts in shared memory
    bool has_any;  // until then memory_taint_access_shared has nothing to do
} MemoryTaint;

void memory_taint_begin_block(MemoryTaint *memory, const Block *block);
void memory_taint_read(MemoryTaint *memory, const AccessEvent *event, uint32_t lane,
                       unsigned elements); // a bit for each
void memory_taint_access_shared(MemoryTaint *memory, const AccessEvent *event,
                                uint64_t start); // where its window begins
void memory_taint_exchange(MemoryTaint *memory, const Warp *warp, const Insn *insn, uint32_t mask);
void memory_taint_shuffled(MemoryTaint *memory, const Warp *warp, const Insn *insn, uint32_t mask,
                           const uint8_t *sources);
void memory_taint_step(MemoryTaint *memory, const Warp *warp, const Insn *insn);
void memory_taint_free(MemoryTaint *memory);
