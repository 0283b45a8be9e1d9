// The state of a running block, from which a later launch of that block alone can go on. Global memory is no part of
// it.
#pragma once
#include "sim/machine.h"

struct SavedBlock {
    Text bytes;
};

// For an observer that hears of a step: the warp's active lanes are about to run `insn`. False if going on from here
// would take the lanes in another order.
bool saved_block_make(const Warp *running, const Insn *insn, SavedBlock *saved);
void saved_block_restore(const SavedBlock *saved, Block *started);
