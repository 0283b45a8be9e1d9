// The one table of opcodes: who decodes each, and what else is asked about it. An opcode that is not in it computes a
// value, and is a row of sim/rows.h.
#pragma once
#include "ptx/ptx.h"

typedef struct Decoder Decoder;

// `name` is the table's word for the opcode. Its parts have been taken, unless the opcode is a row.
typedef void Decode(Decoder *decoder, const char *name);

enum {
    OPCODE_YIELDS_NOTHING = 1, // its first operand is no result
    OPCODE_ORDERS = 2,         // the assembler moves no memory access across it
    OPCODE_MULTIPLIES = 4,     // matrices, on the tensor cores
    OPCODE_ACCUMULATES = 8,    // it reads its results too
    OPCODE_MBARRIER = 16,
};

typedef struct {
    const char *names; // each stands for all opcodes that begin with its parts
    Decode *decode;
    unsigned traits;
} Opcode;

const Opcode *opcode_of(const PtxStatement *statement);

static inline bool opcode_has(const PtxStatement *statement, unsigned trait) {
    return opcode_of(statement)->traits & trait;
}

bool opcode_yields(const PtxStatement *statement); // its first operand is its result
