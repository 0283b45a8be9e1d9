// Instructions that compute values: a row of the table, with its modifiers spelt out as rows before and after it.
#include "sim/decoder.h"

typedef struct {
    int rounding; // an index into "rn rz rm rp"
    bool approximate, flush, flush_only_f32, saturate;
} Modifiers;

static Modifiers take_modifiers(Decoder *decoder) {
    Modifiers modifiers = {.rounding = opcode_take_any(decoder, "rn rz rm rp")};
    modifiers.approximate = opcode_take_any(decoder, "approx full") == 0;
    modifiers.flush = opcode_take(decoder, "ftz");
    return modifiers;
}

static const Row *modified_row(Decoder *decoder, const char *opcode, Modifiers modifiers) {
    const Row *row = modifiers.approximate ? row_find(arena_format(&decoder->scratch, "_approx.%s", opcode)) : NULL;
    if (!row && modifiers.flush)
        row = row_find(arena_format(&decoder->scratch, "_ftz.%s", opcode));
    return row ? row : row_find(opcode);
}

static bool flushes(Modifiers modifiers, PtxType type) {
    return modifiers.flush && (modifiers.flush_only_f32 ? type == PTX_f32 : ptx_type_kind(type) == 'f');
}

static uint32_t flushed_source(Decoder *decoder, int index, PtxType type, Modifiers modifiers) {
    uint32_t row = row_source(decoder, operand_at(decoder, index), type);
    return flushes(modifiers, type) ? emit_typed(decoder, "_ftz", type, row_scratch(decoder), row, 0) : row;
}

static void emit_modified(Decoder *decoder, const Row *row, Insn insn, Modifiers modifiers) {
    insn.run = row->run;
    if (modifiers.rounding > 0) {
        insn.run = op_rounded;
        insn.inner = row->run;
        insn.mode = (uint8_t)modifiers.rounding;
    }
    emit(decoder, insn);
    if (flushes(modifiers, row->types[0]))
        emit_typed(decoder, "_ftz", row->types[0], insn.op[0], insn.op[0], 0);
    if (modifiers.saturate)
        emit_typed(decoder, "_sat", row->types[0], insn.op[0], insn.op[0], 0);
}

void decode_row(Decoder *decoder, const char *name) {
    static char fma[] = "fma";
    bool real = ptx_type_kind(ptx_type_named(decoder->parts[decoder->part_count - 1])) == 'f';
    if (real && text_is(name, "mad"))
        decoder->parts[0] = fma;
    Modifiers modifiers = take_modifiers(decoder);
    modifiers.saturate = real && opcode_take(decoder, "sat");
    const Row *row = name[0] == '_' ? NULL : modified_row(decoder, opcode_rest(decoder).text, modifiers);
    int count = 1;
    while (row && count < MOST_ROW_OPERANDS && row->types[count] != PTX_none)
        count++;
    if (!row || count != decoder->statement->operand_count) {
        decoder_lacks_instruction(decoder);
        return;
    }
    Insn insn = {0};
    for (int i = 1; i < count; i++)
        insn.op[i] = flushed_source(decoder, i, row->types[i], modifiers);
    insn.op[0] = row_result(decoder, operand_at(decoder, 0), row->types[0]);
    emit_modified(decoder, row, insn, modifiers);
}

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

void decode_convert(Decoder *decoder, const char *name) {
    static const char *const whole_roundings[] = {"_rni", "_rzi", "_rmi", "_rpi"};
    Modifiers modifiers = take_modifiers(decoder);
    modifiers.flush_only_f32 = true;
    int whole = opcode_take_any(decoder, "rni rzi rmi rpi");
    bool saturate = opcode_take(decoder, "sat");
    PtxType from = opcode_take_type(decoder), to = opcode_take_type(decoder);
    modifiers.flush &= to != PTX_f16; // an H100 ignores it there, though the PTX ISA says otherwise
    uint32_t value = flushed_source(decoder, 1, from, modifiers);
    if (whole >= 0)
        value = emit_typed(decoder, whole_roundings[whole], from, row_scratch(decoder), value, 0);
    modifiers.saturate = saturate && ptx_type_kind(to) == 'f';
    if (saturate && ptx_type_kind(to) != 'f' && ptx_type_kind(from) != 'f') {
        value = saturated_integer(decoder, value, from, to);
        from = PTX_u64;
    }
    const char *opcode = arena_format(&decoder->scratch, "%s.%s.%s", name, ptx_type_name(to), ptx_type_name(from));
    const Row *row = modified_row(decoder, opcode, modifiers);
    if (row && decoder->statement->operand_count == 2)
        emit_modified(decoder, row, (Insn){.op = {row_result(decoder, operand_at(decoder, 0), to), value}}, modifiers);
    else
        decoder_lacks_instruction(decoder);
}

// The bits that set writes for "true".
static uint32_t truth_of(PtxType type) {
    return type == PTX_f32 ? 0x3f800000 : type == PTX_f16 || type == PTX_f16x2 ? 0x3c00 : UINT32_MAX;
}

// set and setp. The first answer is the comparison. The second is its negation, or for f16x2 that of the upper halves.
void decode_compare(Decoder *decoder, const char *name) {
    static const char *const combinations[] = {"and.pred", "or.pred", "xor.pred"};
    Modifiers modifiers = take_modifiers(decoder);
    int combination = opcode_take_any(decoder, "and or xor");
    bool is_set = text_is(name, "set");
    PtxType type = opcode_take_type(decoder), result_type = is_set ? opcode_take_type(decoder) : PTX_pred;
    const char *comparison = arena_format(&decoder->scratch, "setp.%s", opcode_rest(decoder).text);
    const PtxOperand *result = operand_at(decoder, 0), *second = operand_item(result, 1);
    uint32_t a = flushed_source(decoder, 1, type, modifiers), b = flushed_source(decoder, 2, type, modifiers);
    bool halves = type == PTX_f16x2;
    if (!is_set && !second && combination < 0 && !halves) {
        emit_typed(decoder, comparison, type, row_result(decoder, result, PTX_pred), a, b);
        return;
    }
    uint32_t answers[2] = {row_scratch(decoder), row_scratch(decoder)};
    emit_typed(decoder, comparison, halves ? PTX_f16 : type, answers[0], a, b);
    if (halves) {
        a = emit_row(decoder, "_high.u16", row_scratch(decoder), a, 0, 0);
        emit_typed(decoder, comparison, PTX_f16, answers[1], a,
                   emit_row(decoder, "_high.u16", row_scratch(decoder), b, 0, 0));
    } else {
        emit_row(decoder, "not.pred", answers[1], answers[0], 0, 0);
    }
    for (int i = 0; i < 2; i++) {
        if (combination >= 0)
            emit_row(decoder, combinations[combination], answers[i], answers[i],
                     row_source(decoder, operand_at(decoder, 3), PTX_pred), 0);
        if (is_set)
            answers[i] = emit_row(decoder, "selp.u32", row_scratch(decoder),
                                  row_constant(decoder, PTX_u32, truth_of(result_type)), ROW_ZERO, answers[i]);
    }
    if (is_set)
        emit_row(decoder, halves ? "_pack.u16" : "mov.u32", row_result(decoder, result, result_type), answers[0],
                 answers[1], 0);
    for (int i = 0; !is_set && i < 2; i++)
        emit_row(decoder, "mov.pred", row_result(decoder, operand_item(result, i), PTX_pred), answers[i], 0, 0);
}

static PtxType unsigned_type(unsigned size) {
    return size == 8 ? PTX_u64 : size == 4 ? PTX_u32 : size == 2 ? PTX_u16 : PTX_u8;
}

// Of `count` items that make up `size` bytes, the first one lowest.
static uint32_t packed(Decoder *decoder, const PtxOperand *items, int count, unsigned size) {
    if (count == 1)
        return row_source(decoder, items, unsigned_type(size));
    uint32_t low = packed(decoder, items, count / 2, size / 2),
             high = packed(decoder, items + count / 2, count / 2, size / 2);
    return emit_typed(decoder, "_pack", unsigned_type(size / 2), row_scratch(decoder), low, high);
}

static void unpack(Decoder *decoder, uint32_t whole, const PtxOperand *items, int count, unsigned size) {
    if (count == 1) {
        emit_row(decoder, "mov.u32", row_result(decoder, items, PTX_u32), whole, 0, 0);
        return;
    }
    uint32_t low = size == 8 ? emit_row(decoder, "cvt.u32.u64", row_scratch(decoder), whole, 0, 0) : whole;
    uint32_t high = emit_typed(decoder, "_high", unsigned_type(size / 2), row_scratch(decoder), whole, 0);
    unpack(decoder, low, items, count / 2, size / 2);
    unpack(decoder, high, items + count / 2, count / 2, size / 2);
}

void decode_move(Decoder *decoder, const char *name) {
    PtxType type = opcode_take_type(decoder);
    unsigned size = ptx_type_size(type);
    const PtxOperand *to = operand_at(decoder, 0), *from = operand_at(decoder, 1),
                     *list = to->item_count > 1 ? to : from;
    int count = list->item_count;
    if (size > 8 || (count > 1 && ((count != 2 && count != 4) || size < (unsigned)count))) {
        decoder_lacks_instruction(decoder);
        return;
    }
    uint32_t value =
        from->item_count > 1 ? packed(decoder, from->items, from->item_count, size) : row_source(decoder, from, type);
    if (to->item_count > 1)
        unpack(decoder, value, to->items, count, size);
    else
        emit_typed(decoder, name,
                   type == PTX_pred ? type
                   : size == 8      ? PTX_u64
                                    : PTX_u32,
                   row_result(decoder, to, type), value, 0);
}

// add.cc, addc, sub.cc, subc, mad.cc and madc.
void decode_carrying(Decoder *decoder, const char *name) {
    PtxType type = opcode_take_type(decoder);
    Insn insn = {.run = op_carrying, .width = (uint8_t)ptx_type_size(type)};
    insn.mode = (uint8_t)((text_ends(name, "c") ? CARRY_IN : 0) | (opcode_take(decoder, "cc") ? CARRY_OUT : 0) |
                          (text_starts(name, "sub") ? CARRY_SUBTRACTS : 0));
    insn.op[1] = row_source(decoder, operand_at(decoder, 1), type);
    insn.op[2] = row_source(decoder, operand_at(decoder, 2), type);
    if (text_starts(name, "mad")) {
        const char *product = opcode_take_any(decoder, "lo hi") == 1 ? "mul.hi" : "mul.lo";
        insn.op[1] = emit_typed(decoder, product, type, row_scratch(decoder), insn.op[1], insn.op[2]);
        insn.op[2] = row_source(decoder, operand_at(decoder, 3), type);
    }
    insn.op[0] = row_result(decoder, operand_at(decoder, 0), type);
    insn.fragments = decoder_fragments(decoder, (uint32_t[]){insn.op[0], ROW_CARRY}, insn.mode & CARRY_OUT ? 2 : 1,
                                       (uint32_t[]){insn.op[1], insn.op[2], ROW_CARRY}, insn.mode & CARRY_IN ? 3 : 2);
    emit(decoder, insn);
}
