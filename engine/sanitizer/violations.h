// What one core has found. Most violations only add to a count: words are made for the first thread alone.
#pragma once
#include "sim/machine.h"

// A zeroed one is ready for use.
typedef struct {
    struct Violation *items;
    int count, latest;
    Arena arena;
} Violations;

// Counts `threads` that make one violation at `insn`, of which `lane` is the first. Yields the finding if that lane is
// its example, with the message begun. `other` is the finding's other instruction, or NULL.
Finding *violations_add(Violations *violations, MessageId id, const Insn *insn, const Insn *other, const Warp *warp,
                        uint32_t lane, int threads);

// Adds them to the launch's findings, and frees them. For one core at a time.
void violations_hand_in(Violations *violations, const Launch *launch);
