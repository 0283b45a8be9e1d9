// Instructions that compute values: rows of the table, comparisons, moves and carry chains.
#include "sim/modifiers.h"

static int source_count(const Row *row) {
    int count = 0;
    while (count + 1 < MOST_ROW_OPERANDS && row->types[count + 1] != PTX_none)
        count++;
    return count;
}

static uint32_t emit_operation(Decoder *decoder, const Row *row, uint32_t result, const uint32_t *sources,
                               Modifiers modifiers) {
    Insn insn = {.op = {result}};
    for (int i = 0; i < source_count(row); i++)
        insn.op[1 + i] = modifiers_source(decoder, sources[i], row->types[1 + i], modifiers);
    modifiers_emit(decoder, row, insn, modifiers);
    return result;
}

static void emit_by_halves(Decoder *decoder, const Row *row, uint32_t result, const uint32_t *sources,
                           Modifiers modifiers) {
    uint32_t halves[2], parts[MOST_ROW_OPERANDS] = {0};
    for (int which = 0; which < 2; which++) {
        for (int i = 0; i < source_count(row); i++)
            parts[i] = pair_source(decoder, sources[i], PTX_u16, which);
        halves[which] = emit_operation(decoder, row, row_scratch(decoder), parts, modifiers);
    }
    emit_row(decoder, "_pack.u16", result, halves[0], halves[1], 0);
}

void decode_row(Decoder *decoder, const char *name) {
    static char fma[] = "fma", shared[] = "shared";
    Modifiers modifiers = modifiers_take(decoder);
    char **last = &decoder->parts[decoder->part_count ? decoder->part_count - 1 : 0];
    PtxType type = ptx_type_named(*last), half = pair_half(type);
    bool real = ptx_type_kind(type) == 'f';
    uint32_t sources[MOST_ROW_OPERANDS] = {0};
    if (real && fusion_absorbs(decoder, type)) {
        decoder->part_count = 0;
        return;
    }
    bool fused = real && fusion_sources(decoder, type, sources);
    *last = half                             ? arena_string(&decoder->scratch, ptx_type_name(half))
            : text_starts(*last, "shared::") ? shared
                                             : *last;
    if (fused || (real && text_is(name, "mad")))
        decoder->parts[0] = fma;
    modifiers.saturate = real && opcode_take(decoder, "sat");
    const Row *row = name[0] == '_' ? NULL : modifiers_row(decoder, opcode_rest(decoder).text, modifiers);
    if (!row || 1 + source_count(row) != decoder->statement->operand_count + fused) {
        decoder_lacks_instruction(decoder);
        return;
    }
    for (int i = 0; !fused && i < source_count(row); i++)
        sources[i] = row_source(decoder, operand_at(decoder, 1 + i), row->types[1 + i]);
    uint32_t result = row_result(decoder, operand_at(decoder, 0), row->types[0]);
    if (half)
        emit_by_halves(decoder, row, result, sources, modifiers);
    else
        emit_operation(decoder, row, result, sources, modifiers);
}

static uint32_t flushed_source(Decoder *decoder, int index, PtxType type, Modifiers modifiers, int which) {
    uint32_t row = row_source(decoder, operand_at(decoder, index), type);
    return modifiers_source(decoder, pair_source(decoder, row, type, which), type, modifiers);
}

// The bits that set writes for "true".
static uint32_t truth_of(PtxType type) {
    type = pair_half(type) ? pair_half(type) : type;
    return type == PTX_f32 ? 0x3f800000 : type == PTX_f16 ? 0x3c00 : type == PTX_bf16 ? 0x3f80 : UINT32_MAX;
}

// set and setp. The first answer is the comparison. The second is its negation, or for pairs that of the upper halves.
void decode_compare(Decoder *decoder, const char *name) {
    static const char *const combinations[] = {"and.pred", "or.pred", "xor.pred"};
    Modifiers modifiers = modifiers_take(decoder);
    int combination = opcode_take_any(decoder, "and or xor");
    bool is_set = text_is(name, "set");
    PtxType type = opcode_take_type(decoder), result_type = is_set ? opcode_take_type(decoder) : PTX_pred;
    const char *comparison = arena_format(&decoder->scratch, "setp.%s", opcode_rest(decoder).text);
    const PtxOperand *result = operand_at(decoder, 0), *second = operand_item(result, 1);
    bool halves = pair_half(type);
    type = halves ? pair_half(type) : type;
    uint32_t a = flushed_source(decoder, 1, type, modifiers, 0), b = flushed_source(decoder, 2, type, modifiers, 0);
    if (!is_set && !second && combination < 0 && !halves) {
        emit_typed(decoder, comparison, type, row_result(decoder, result, PTX_pred), a, b);
        return;
    }
    uint32_t answers[2] = {row_scratch(decoder), row_scratch(decoder)};
    emit_typed(decoder, comparison, type, answers[0], a, b);
    if (halves) {
        a = flushed_source(decoder, 1, type, modifiers, 1);
        emit_typed(decoder, comparison, type, answers[1], a, flushed_source(decoder, 2, type, modifiers, 1));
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
    insn.mode = (uint8_t)((name[3] == 'c' ? CARRY_IN : 0) |
                          (opcode_take(decoder, "cc") || strstr(name, ".cc") ? CARRY_OUT : 0) |
                          (text_starts(name, "sub") ? CARRY_SUBTRACTS : 0));
    insn.op[1] = row_source(decoder, operand_at(decoder, 1), type);
    insn.op[2] = row_source(decoder, operand_at(decoder, 2), type);
    if (text_starts(name, "mad")) {
        const char *product = opcode_take_any(decoder, "lo hi") == 1 || strstr(name, ".hi") ? "mul.hi" : "mul.lo";
        insn.op[1] = emit_typed(decoder, product, type, row_scratch(decoder), insn.op[1], insn.op[2]);
        insn.op[2] = row_source(decoder, operand_at(decoder, 3), type);
    }
    insn.op[0] = row_result(decoder, operand_at(decoder, 0), type);
    insn.fragments = decoder_fragments(decoder, (uint32_t[]){insn.op[0], ROW_CARRY}, insn.mode & CARRY_OUT ? 2 : 1,
                                       (uint32_t[]){insn.op[1], insn.op[2], ROW_CARRY}, insn.mode & CARRY_IN ? 3 : 2);
    emit(decoder, insn);
}
