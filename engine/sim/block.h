// A block's storage, which is made once and used for one block after another, and the turns that its warps take.
#pragma once
#include "sim/machine.h"

Block *block_create(Executor *executor);
void block_destroy(Block *block, const Launch *launch);
void block_start(Block *block, const Launch *launch, uint64_t index);
Turn block_run(Block *leader, const Launch *launch); // its whole cluster. TURN_BLOCKED once that has finished
