// What one core has found. Most offences only add to a count: words are made for the first thread alone.
#pragma once
#include "sim/machine.h"

// A zeroed one is ready for use.
typedef struct {
    struct Offence *items;
    int count;
    Arena arena;
} Offences;

// Counts `threads` that commit one offence at `insn`, of which `lane` is the first. Yields the finding if that lane is
// its example, with the message begun. `other` is the finding's other instruction, or NULL.
Finding *offences_add(Offences *offences, const char *kind, const Insn *insn, const Insn *other, const Warp *warp,
                      uint32_t lane, int threads);

// Adds them to the launch's findings, and frees them. For one core at a time.
void offences_hand_in(Offences *offences, const Launch *launch);
