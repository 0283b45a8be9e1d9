// The modifiers of instructions that compute values. They are spelt out as rows before and after the operation's own.
#pragma once
#include "sim/decoder.h"

typedef struct {
    int rounding; // an index into "rn rz rm rp"
    bool approximate, flush, flush_only_f32, saturate, relu, stays_finite;
} Modifiers;

Modifiers modifiers_take(Decoder *decoder); // all but .sat, which on integers is a part of the operation
const Row *modifiers_row(Decoder *decoder, const char *opcode, Modifiers modifiers);
uint32_t modifiers_source(Decoder *decoder, uint32_t row, PtxType type, Modifiers modifiers);
void modifiers_emit(Decoder *decoder, const Row *row, Insn insn, Modifiers modifiers);

// A type such as f16x2 is computed half by half. This yields the type of a half, or PTX_none.
PtxType pair_half(PtxType type);
uint32_t pair_source(Decoder *decoder, uint32_t row, PtxType half, int which);
