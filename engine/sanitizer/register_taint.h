// Follows undefined values through a warp's registers: what a shuffle has read from a lane that takes no part, or a
// load from unwritten memory. That is harmless until it is used: until it reaches a store, an atomic, an address, or a
// branch that decides more than other such values.
#pragma once
#include "sim/machine.h"

typedef enum { ABSENT_EXITED, ABSENT_NOWHERE, ABSENT_UNNAMED } Absence;

typedef enum {
    TAINT_VALUE,
    TAINT_PART,  // of a struct whose other members have values, and only copied so far
    TAINT_UNSET, // a register that nothing has written, or a copy of one. It has no origin yet
} TaintKind;

// The lanes in which a register is undefined, and the read that one of them has it from.
typedef struct {
    uint32_t lanes;
    uint32_t origin;                 // its place in the code
    uint8_t reader, source, absence; // of a shuffle
    uint8_t kind;
} Taint;

typedef enum { TAINT_ADDRESSES, TAINT_STORES, TAINT_BRANCHES, TAINT_ACTS } TaintAction;

// One warp's. A zeroed one is ready for use.
typedef struct {
    Taint *rows;    // by row / 4
    Taint posted;   // for the exchange that each lane is at
    Taint guessing; // lanes that have branched on such a value
    const Insn *guessing_until;
    bool in_use;
    bool follows_products; // on the tensor cores, where any undefined operand counts for all results
    bool may_be_nan;       // so that a product with 0 is undefined too
} RegisterTaint;

// Told of each use, with a verb for it. `stored` if it is the value that a store writes.
typedef void TaintUse(void *context, const Warp *warp, const Insn *use, Taint taint, TaintAction how, bool stored);

// The first two are for one that is in use.
Taint register_taint_of(const RegisterTaint *registers, uint32_t row, uint32_t lanes);
void register_taint_set(RegisterTaint *registers, uint32_t row, Taint taint, uint32_t mask);
void register_taint_all(RegisterTaint *registers, const Warp *warp, const SimFunction *function, Taint taint,
                        uint32_t lanes);

void register_taint_loaded(RegisterTaint *registers, const Warp *warp, uint32_t row, Taint taint);
void register_taint_shuffled(RegisterTaint *registers, const Warp *warp, const Insn *insn, uint32_t mask,
                             const uint8_t *sources, uint32_t absent);
void register_taint_voted(RegisterTaint *registers, const Warp *warp, const Insn *insn, uint32_t mask);
void register_taint_step(RegisterTaint *registers, const Warp *warp, const Insn *insn, TaintUse *use, void *context);
void register_taint_free(RegisterTaint *registers);
