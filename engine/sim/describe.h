// The words for an address: which element of which array it is, or which array it is out of.
#pragma once
#include "sim/window.h"

// One lane's access.
typedef struct {
    const Warp *warp;
    const Insn *insn;
    uint32_t lane;
    PtxSpace space; // never generic
    uint64_t address;
    unsigned size;
    Access kind;
} LaneAccess;

typedef struct {
    char text[256];
} ElementWords;

// Each fills in the finding's buffer and index. The first two also finish its message.
void describe_bad_access(Finding *finding, const LaneAccess *access);
void describe_misaligned(Finding *finding, const LaneAccess *access);
ElementWords describe_element(Finding *finding, const LaneAccess *access); // "flags[3]", of an access that is in bounds

SourcePlace source_place_of(const Launch *launch, PtxSpace space, uint64_t array); // without the offset and the sizes

bool address_is_the_hosts(uint64_t address);

// The array that the instruction's ARRAY_OPERAND names.
static inline Window local_array(const Warp *warp, const Insn *insn, uint32_t lane) {
    Slot array = warp->executor->launch->program->local_arrays[insn->op[ARRAY_OPERAND] - 1];
    return (Window){.address = row64(warp, ROW_FRAME)[lane] + array.offset, .size = array.size};
}
