// The types of the values in a trace, and what is computed from the shuffled ones. A shuffle moves bare bits, and the
// compiler loads and stores a float as an integer if it only copies it. So each value is followed through the
// registers.
#pragma once
#include "base/table.h"
#include "sim/machine.h"

enum { MOST_AWAITED = 4 };

// Which lanes have each is the step's `lanes`.
typedef struct {
    bool known;
    uint64_t bits[WARP_SIZE];
} LaneBits;

// What one load, store or shuffle moves. Each type is PTX_none until something tells it.
typedef struct TracedValue {
    PtxType used_as;            // by the first instruction that tells
    PtxType made_as;            // by the instruction or the buffer that it comes from
    PtxType copy_used_as;       // the same as the first, of a copy that a later step made
    struct TracedValue *origin; // the earlier one that this is a copy of; or NULL
    unsigned size;
    uint32_t shuffled_lanes;        // 0 if it is no shuffle's
    bool awaits_result, is_settled; // nothing has been computed from it; what has been is in use
    LaneBits results;               // what the lanes compute from it next: the sum after this round
    struct TracedValue *high;       // of a 64-bit value, whose halves are shuffled apart: the other half
    bool is_high;
} TracedValue;

// A zeroed one is ready for a kernel.
typedef struct {
    Table registers;
    TracedValue *awaited[MOST_AWAITED]; // whose result the running statement computes, in `result_row`
    int awaited_count;
    uint32_t result_row;
} ValueFollower;

// Before each instruction of the warp. `lanes` are those that execute it.
void follower_step(ValueFollower *follower, const Warp *warp, const Insn *insn, uint32_t lanes);

// For a load, a store or a shuffle that becomes a step. `buffer` is the type of the memory's elements, or PTX_none.
TracedValue *follower_access(ValueFollower *follower, Arena *arena, const Insn *insn, PtxType buffer);
TracedValue *follower_shuffle(ValueFollower *follower, Arena *arena, const Insn *insn, uint32_t lanes);

void follower_free(ValueFollower *follower); // its values stay

PtxType traced_type(const TracedValue *value);

static inline bool type_is_half(PtxType type) {
    return type == PTX_f16 || type == PTX_f16x2 || type == PTX_bf16 || type == PTX_bf16x2;
}
