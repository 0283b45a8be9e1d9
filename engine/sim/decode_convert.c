// cvt.
#include "sim/modifiers.h"

typedef struct {
    Modifiers modifiers;
    int whole; // an index into "rni rzi rmi rpi", or -1
    bool saturate, ties_away;
    PtxType to, from;
} Conversion;

// Brings an integer into the range of type `to`, as a 64-bit value.
static uint32_t saturated_integer(Decoder *decoder, uint32_t value, PtxType from, PtxType to) {
    bool from_signed = ptx_type_kind(from) == 's', to_signed = ptx_type_kind(to) == 's';
    PtxType wide = from_signed ? PTX_s64 : PTX_u64;
    uint64_t highest = UINT64_MAX >> (64 - 8 * ptx_type_size(to) + to_signed);
    uint32_t row = row_scratch(decoder);
    emit_typed(decoder, from_signed ? "cvt.s64" : "cvt.u64", from, row, value, 0);
    if (!from_signed || highest <= INT64_MAX)
        emit_typed(decoder, "min", wide, row, row, row_constant(decoder, wide, highest));
    if (from_signed)
        emit_typed(decoder, "max", wide, row, row, row_constant(decoder, wide, to_signed ? ~highest : 0));
    return row;
}

static uint32_t convert(Decoder *decoder, Conversion c, uint32_t result, uint32_t value) {
    static const char *const whole_roundings[] = {"_rni", "_rzi", "_rmi", "_rpi"};
    c.modifiers.flush &= c.to != PTX_f16;                // an H100 ignores it there, though the PTX ISA says otherwise
    c.modifiers.stays_finite &= ptx_type_size(c.to) > 1; // the 8-bit formats always do
    c.modifiers.saturate = c.saturate && ptx_type_kind(c.to) == 'f';
    value = modifiers_source(decoder, value, c.from, c.modifiers);
    if (c.whole >= 0)
        value = emit_typed(decoder, whole_roundings[c.whole], c.from, row_scratch(decoder), value, 0);
    if (c.saturate && ptx_type_kind(c.to) != 'f' && ptx_type_kind(c.from) != 'f') {
        value = saturated_integer(decoder, value, c.from, c.to);
        c.from = PTX_u64;
    }
    // Between bfloat16 and 8-bit integers the way through a float is exact.
    if ((c.to == PTX_bf16 && (c.from == PTX_s8 || c.from == PTX_u8)) ||
        (c.from == PTX_bf16 && (c.to == PTX_s8 || c.to == PTX_u8))) {
        value = emit_typed(decoder, "cvt.f32", c.from, row_scratch(decoder), value, 0);
        c.from = PTX_f32;
    }
    const char *opcode = arena_format(&decoder->scratch, "%s.%s.%s", c.ties_away ? "_rna" : "cvt", ptx_type_name(c.to),
                                      ptx_type_name(c.from));
    const Row *row = modifiers_row(decoder, opcode, c.modifiers);
    if (row)
        modifiers_emit(decoder, row, (Insn){.op = {result, value}}, c.modifiers);
    else
        decoder_lacks_instruction(decoder);
    return result;
}

// A pair comes from a pair, or from two values of which the first is its upper half.
static void convert_pair(Decoder *decoder, Conversion pair) {
    Conversion half = pair;
    half.to = pair_half(pair.to);
    half.from = pair_half(pair.from) ? pair_half(pair.from) : pair.from;
    uint32_t halves[2];
    for (int i = 0; i < 2; i++) {
        uint32_t value = row_source(decoder, operand_at(decoder, half.from == pair.from ? 2 - i : 1), pair.from);
        value = half.from == pair.from ? value : pair_source(decoder, value, half.from, i);
        halves[i] = convert(decoder, half, row_scratch(decoder), value);
    }
    emit_row(decoder, ptx_type_size(half.to) == 1 ? "_pack.u8" : "_pack.u16",
             row_result(decoder, operand_at(decoder, 0), pair.to), halves[0], halves[1], 0);
}

// cvt.pack.sat d, a, b [, c]: b is lowest, then a, then what fits of c.
static void pack_integers(Decoder *decoder) {
    opcode_take(decoder, "b32");
    PtxType from = opcode_take_type(decoder), to = opcode_take_type(decoder);
    uint32_t halves[2], result = row_result(decoder, operand_at(decoder, 0), PTX_u32);
    for (int i = 0; i < 2; i++) {
        uint32_t wide = saturated_integer(decoder, row_source(decoder, operand_at(decoder, 2 - i), from), from, to);
        halves[i] = emit_row(decoder, "cvt.u32.u64", row_scratch(decoder), wide, 0, 0);
    }
    if (ptx_type_size(to) == 1) {
        halves[0] = emit_row(decoder, "_pack.u8", halves[0], halves[0], halves[1], 0);
        halves[1] = row_source(decoder, operand_at(decoder, 3), PTX_u32);
    }
    emit_row(decoder, "_pack.u16", result, halves[0], halves[1], 0);
}

void decode_convert(Decoder *decoder, const char *name) {
    (void)name;
    Conversion c = {.modifiers = modifiers_take(decoder)};
    c.modifiers.flush_only_f32 = true;
    c.whole = opcode_take_any(decoder, "rni rzi rmi rpi");
    c.saturate = opcode_take(decoder, "sat");
    c.ties_away = opcode_take(decoder, "rna");
    if (opcode_take(decoder, "pack")) {
        pack_integers(decoder);
        return;
    }
    c.from = opcode_take_type(decoder);
    c.to = opcode_take_type(decoder);
    if (pair_half(c.to)) {
        convert_pair(decoder, c);
    } else if (decoder->statement->operand_count == 2) {
        uint32_t value = row_source(decoder, operand_at(decoder, 1), c.from);
        convert(decoder, c, row_result(decoder, operand_at(decoder, 0), c.to), value);
    } else {
        decoder_lacks_instruction(decoder);
    }
}
