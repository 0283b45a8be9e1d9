// Which rows an instruction reads and writes, for whatever follows values through a program.
#pragma once
#include "sim/barrier.h"

static inline bool insn_is_whole_barrier(const Insn *insn) {
    return insn->role == ROLE_BARRIER && insn->mode != BARRIER_ARRIVE && insn->op[1] == ROW_ZERO &&
           insn->op[2] == ROW_ZERO;
}

Operands insn_operands(const Insn *insn);

// The nearest instruction in [first, before) that writes the row, in the order of the code; or NULL.
const Insn *insn_writing(const Insn *first, const Insn *before, uint32_t row);

static inline bool insn_accesses(const Insn *insn) {
    return insn->role == ROLE_LOAD || insn->role == ROLE_STORE || insn->role == ROLE_ATOMIC;
}

static inline bool insn_is(const Insn *insn, const char *opcode_start) {
    return text_starts(insn->source->opcode, opcode_start);
}
