// NVIDIA's assembler fuses a multiplication with the additions and subtractions that use it, where the PTX names no
// rounding for either. It does so only if those are all its uses, and lie in its basic block.
#include "sim/decoder.h"

enum { FURTHEST_USE = 4096 }; // statements

static void count_names(const PtxOperand *operand, int *counts) {
    if (operand->kind == PTX_REG)
        counts[operand->number]++;
    for (int i = 0; i < operand->item_count; i++)
        count_names(&operand->items[i], counts);
}

static bool is_plain_product(const PtxStatement *statement) {
    return statement_is(statement, "mul") && statement->operand_count == 3 && !statement->guard &&
           statement->operands[0].kind == PTX_REG &&
           text_word_index("f32 ftz.f32 f64 f16 f16x2 bf16 bf16x2", statement->opcode + strlen("mul.")) >= 0;
}

// Both opcodes have three letters, and must agree in all that follows.
static bool can_take(const PtxStatement *user, const PtxStatement *product) {
    return (statement_is(user, "add sub") ? user->operand_count == 3
                                          : statement_is(user, "neg") && user->operand_count == 2 && !user->guard) &&
           user->operands[0].kind == PTX_REG && text_is(user->opcode + 3, product->opcode + 3);
}

typedef struct {
    const PtxStatement *statements;
    const int *named; // by register: how often, as a result or a source
    Fusion *fusions;
    int end;
} Fuser;

// Follows the result of `from`, which is the product or its negation. Yields the number of sums that it goes into, or
// -1 if it goes elsewhere too.
static int follow(const Fuser *fuser, int product, int from, bool negated, bool marks) {
    int number = fuser->statements[from].operands[0].number, left = fuser->named[number] - 1, sums = 0;
    fuser->fusions[from].is_absorbed |= marks;
    for (int i = from + 1; left && i < fuser->end && i < from + FURTHEST_USE; i++) {
        const PtxStatement *user = &fuser->statements[i];
        // An exact division or root branches off for its rare cases, which ends the assembler's basic block.
        if (statement_is(user, "call") || (statement_is(user, "div sqrt rcp") && strstr(user->opcode, ".rn.")))
            return -1;
        int side = 0, times = 0;
        for (int o = 0; o < user->operand_count; o++) {
            side = operand_names(&user->operands[o], number) ? o : side;
            times += operand_names(&user->operands[o], number);
        }
        if (!times)
            continue;
        if (times > 1 || !side || !can_take(user, &fuser->statements[product]) || fuser->fusions[i].side)
            return -1;
        left--;
        int more = statement_is(user, "neg") ? follow(fuser, product, i, !negated, marks) : 1;
        if (more < 0)
            return -1;
        sums += more;
        if (marks && !statement_is(user, "neg"))
            fuser->fusions[i] = (Fusion){.product = product, .side = side, .is_negated = negated};
    }
    return left ? -1 : sums;
}

// Of two products that meet in one sum, the one with fewer uses is fused, or else the first operand.
static bool loses_to_rival(const Fuser *fuser, int first, int product, int sums) {
    int number = fuser->statements[product].operands[0].number;
    for (int i = product + 1, left = sums; left && i < fuser->end && i < product + FURTHEST_USE; i++) {
        const PtxStatement *user = &fuser->statements[i];
        if (user->operand_count != 3 || !can_take(user, &fuser->statements[product]))
            continue;
        int side = operand_names(&user->operands[1], number) ? 1 : operand_names(&user->operands[2], number) ? 2 : 0;
        left -= side != 0;
        const PtxOperand *other = &user->operands[side == 1 ? 2 : 1];
        for (int rival = i - 1; side && other->kind == PTX_REG && rival > product && rival >= first; rival--) {
            if (!is_plain_product(&fuser->statements[rival]) ||
                fuser->statements[rival].operands[0].number != other->number)
                continue;
            int rival_sums = follow(fuser, rival, rival, false, false);
            if (rival_sums > 0 && (rival_sums < sums || (rival_sums == sums && side == 2)))
                return true;
            break;
        }
    }
    return false;
}

void fusions_find(Decoder *decoder, const Flow *flow) {
    const PtxFunction *function = decoder->function->ptx;
    int *named = ARENA_NEW(&decoder->scratch, int, function->register_count);
    decoder->fusions = ARENA_NEW(&decoder->scratch, Fusion, function->statement_count);
    for (int i = 0; i < function->statement_count; i++)
        for (int o = 0; o < function->statements[i].operand_count; o++)
            count_names(&function->statements[i].operands[o], named);
    for (const FlowBlock *block = flow->blocks; !function->is_debug && block < flow->blocks + flow->count; block++) {
        Fuser fuser = {function->statements, named, decoder->fusions, block->end};
        for (int i = block->first; i < block->end; i++) {
            int sums = is_plain_product(&function->statements[i]) ? follow(&fuser, i, i, false, false) : 0;
            if (sums > 0 && !loses_to_rival(&fuser, block->first, i, sums))
                follow(&fuser, i, i, false, true);
        }
    }
}

static Fusion *fusion_of(const Decoder *decoder) {
    return &decoder->fusions[decoder->statement - decoder->function->ptx->statements];
}

// Is the register written again before the product's last use?
static bool is_overwritten(const Decoder *decoder, const PtxOperand *factor) {
    const PtxFunction *function = decoder->function->ptx;
    int product = (int)(decoder->statement - function->statements);
    bool written = false;
    for (int i = product + 1; i < function->statement_count && i < product + 2 * FURTHEST_USE; i++) {
        if (written && decoder->fusions[i].side && decoder->fusions[i].product == product)
            return true;
        written |=
            function->statements[i].operand_count && operand_names(function->statements[i].operands, factor->number);
        if (statement_is(&function->statements[i], "bra") && !function->statements[i].guard)
            break;
    }
    return false;
}

bool fusion_absorbs(Decoder *decoder, PtxType type) {
    Fusion *fusion = fusion_of(decoder);
    for (int i = 0; fusion->is_absorbed && statement_is(decoder->statement, "mul") && i < 2; i++) {
        const PtxOperand *factor = operand_at(decoder, 1 + i);
        fusion->factors[i] = row_source(decoder, factor, type);
        if (decoder->scratch_used || (factor->kind == PTX_REG && is_overwritten(decoder, factor)))
            fusion->factors[i] = emit_row(decoder, type == PTX_f64 ? "mov.u64" : "mov.u32", row_new(decoder, type),
                                          fusion->factors[i], 0, 0);
    }
    return fusion->is_absorbed;
}

static uint32_t negated(Decoder *decoder, uint32_t row, PtxType type) {
    uint64_t sign = type == PTX_f64 ? 1ULL << 63 : type == PTX_f32 ? 1U << 31 : 0x80008000U;
    PtxType bits = type == PTX_f64 ? PTX_u64 : PTX_u32;
    return emit_typed(decoder, "xor", bits, row_scratch(decoder), row, row_constant(decoder, bits, sign));
}

bool fusion_sources(Decoder *decoder, PtxType type, uint32_t *sources) {
    const Fusion *fusion = fusion_of(decoder);
    if (!fusion->side)
        return false;
    bool subtracts = statement_is(decoder->statement, "sub");
    memcpy(sources, decoder->fusions[fusion->product].factors, sizeof fusion->factors);
    sources[2] = row_source(decoder, operand_at(decoder, 3 - fusion->side), type);
    if (fusion->is_negated != (subtracts && fusion->side == 2))
        sources[0] = negated(decoder, sources[0], type);
    if (subtracts && fusion->side == 1)
        sources[2] = negated(decoder, sources[2], type);
    return true;
}
