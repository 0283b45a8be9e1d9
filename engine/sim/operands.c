#include "sim/operands.h"

Operands insn_operands(const Insn *insn) {
    const uint32_t *op = insn->op;
    if (insn->fragments)
        return *insn->fragments;
    switch ((Role)insn->role) {
    case ROLE_VALUE: return (Operands){op, op + 1, 1, 4};
    case ROLE_LOAD: return (Operands){op, op, insn->count, 0};
    case ROLE_STORE: return (Operands){op, op, 0, insn->count};
    case ROLE_ATOMIC: return (Operands){op, op + 1, 1, 2};
    case ROLE_BARRIER: return (Operands){op, op + 1, insn->mode > BARRIER_ARRIVE, 3};
    case ROLE_CALL: return (Operands){op, op, 0, 1};
    default: return (Operands){op, op, 0, 0};
    }
}

const Insn *insn_writing(const Insn *first, const Insn *before, uint32_t row) {
    for (const Insn *insn = before; insn > first;) {
        Operands operands = insn_operands(--insn);
        for (int i = 0; i < operands.result_count; i++)
            if (operands.results[i] == row)
                return insn;
    }
    return NULL;
}
