#include "sim/modifiers.h"

Modifiers modifiers_take(Decoder *decoder) {
    Modifiers modifiers = {.rounding = opcode_take_any(decoder, "rn rz rm rp")};
    modifiers.approximate = opcode_take_any(decoder, "approx full") == 0;
    modifiers.flush = opcode_take(decoder, "ftz");
    modifiers.relu = opcode_take(decoder, "relu");
    modifiers.stays_finite = opcode_take(decoder, "satfinite");
    return modifiers;
}

const Row *modifiers_row(Decoder *decoder, const char *opcode, Modifiers modifiers) {
    const Row *row = modifiers.approximate ? row_find(arena_format(&decoder->scratch, "_approx.%s", opcode)) : NULL;
    if (!row && modifiers.flush)
        row = row_find(arena_format(&decoder->scratch, "_ftz.%s", opcode));
    return row ? row : row_find(opcode);
}

static bool flushes(Modifiers modifiers, PtxType type) {
    return modifiers.flush && (modifiers.flush_only_f32 ? type == PTX_f32 : ptx_type_kind(type) == 'f');
}

uint32_t modifiers_source(Decoder *decoder, uint32_t row, PtxType type, Modifiers modifiers) {
    return flushes(modifiers, type) ? emit_typed(decoder, "_ftz", type, row_scratch(decoder), row, 0) : row;
}

void modifiers_emit(Decoder *decoder, const Row *row, Insn insn, Modifiers modifiers) {
    insn.run = row->run;
    if (modifiers.rounding > 0) {
        insn.run = op_rounded;
        insn.inner = row->run;
        insn.mode = (uint8_t)modifiers.rounding;
    }
    emit(decoder, insn);
    const char *const after[] = {flushes(modifiers, row->types[0]) ? "_ftz" : NULL, modifiers.saturate ? "_sat" : NULL,
                                 modifiers.stays_finite ? "_finite" : NULL, modifiers.relu ? "_relu" : NULL};
    for (size_t i = 0; i < COUNT_OF(after); i++)
        if (after[i])
            emit_typed(decoder, after[i], row->types[0], insn.op[0], insn.op[0], 0);
}

PtxType pair_half(PtxType type) {
    switch (type) {
    case PTX_f16x2: return PTX_f16;
    case PTX_bf16x2: return PTX_bf16;
    case PTX_u16x2: return PTX_u16;
    case PTX_s16x2: return PTX_s16;
    case PTX_e4m3x2: return PTX_e4m3;
    case PTX_e5m2x2: return PTX_e5m2;
    default: return PTX_none;
    }
}

// A row reads only the low bits of a narrow operand.
uint32_t pair_source(Decoder *decoder, uint32_t row, PtxType half, int which) {
    return which
               ? emit_row(decoder, ptx_type_size(half) == 1 ? "_high.u8" : "_high.u16", row_scratch(decoder), row, 0, 0)
               : row;
}
