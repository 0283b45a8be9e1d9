// The bounds check for one lane.
#pragma once
#include "sim/access.h"

// Each faults the lane and yields NULL or false if the access is not allowed.
uint8_t *locate(Warp *warp, const Insn *insn, uint32_t lane, PtxSpace space, uint64_t address, unsigned size,
                Access access);
bool locate_string(Warp *warp, const Insn *insn, uint32_t lane, uint64_t address, Text *string);
