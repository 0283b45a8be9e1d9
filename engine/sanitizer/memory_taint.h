// Follows the garbage that a core's threads have read, through registers, calls, shared and local memory, to learn
// whether it is ever used. The spare threads of a last block often compute with garbage and drop the result, and
// compilers load ahead of a test.
#pragma once
#include "base/table.h"
#include "observe/element.h"
#include "sanitizer/register_taint.h"
#include "sim/indexing.h"

// One instruction's reads of garbage, with the first as the example.
typedef struct GarbageRead {
    uint64_t count, block; // the count leaves out what is inherited
    uint64_t followed;     // and this does not
    uint32_t thread;
    PtxSpace space;     // PTX_REGISTER for a variable that lies in one
    Element element;    // in local memory the offset counts from the blamed function's frame; of a register, its number
    const Insn *blamed; // the read, or the user's call of the header's function that makes it
    uint16_t inherited; // the marks of garbage that earlier launches have computed: see sanitizer/garbage.h
    Indexing indexing;  // of the example, in a pitched allocation
    bool is_partly_written; // the array has a value at its start
    bool is_used;           // it has decided an address, a branch or an atomic, or gone where it cannot be followed
    bool is_stored;         // in global memory, with a mark
    bool is_shown;          // in global memory with none
} GarbageRead;

// Set `launch` in a zeroed one.
typedef struct {
    const Launch *launch;
    Arena arena;
    struct BlockTaint *blocks; // by slot
    int block_count;
    Table by_origin;
    GarbageRead **reads;
    int read_count;
    bool has_any; // until then no access needs following
} MemoryTaint;

// A byte of shared or local memory holds 0, this, or which read its garbage is from.
#define ORIGIN_UNREAD UINT32_MAX

void memory_taint_begin_block(MemoryTaint *memory, const Block *block);
GarbageRead *memory_taint_read_of(MemoryTaint *memory, uint32_t origin); // a place in the code
RegisterTaint *memory_taint_registers(const MemoryTaint *memory, const Warp *warp);
uint32_t *memory_taint_stack(MemoryTaint *memory, const Warp *warp, uint32_t lane, uint64_t size); // its first bytes

void memory_taint_load(MemoryTaint *memory, const AccessEvent *event, unsigned element, Taint taint);
void memory_taint_access(MemoryTaint *memory, const AccessEvent *event, uint64_t start); // where its window begins
Taint memory_taint_stored(const MemoryTaint *memory, const AccessEvent *store, unsigned element);
void memory_taint_call(MemoryTaint *memory, const CallEvent *call);
void memory_taint_exchange(MemoryTaint *memory, const Warp *warp, const Insn *insn, uint32_t mask);
void memory_taint_shuffled(MemoryTaint *memory, const Warp *warp, const Insn *insn, uint32_t mask,
                           const uint8_t *sources);
void memory_taint_step(MemoryTaint *memory, const Warp *warp, const Insn *insn);
void memory_taint_free(MemoryTaint *memory);
