#include "observe/fields.h"

#include "observe/dataflow.h"

enum { REACH = 48, LARGEST_STRUCT = 256, MOST_CARRIERS = 16 }; // statements, bytes, registers

static const PtxStatement *end_of_reach(const PtxFunction *function, const PtxStatement *from) {
    const PtxStatement *end = function->statements + function->statement_count;
    return end - from > REACH ? from + REACH : end;
}

LoadSpan load_span(const PtxFunction *function, const Insn *load) {
    const PtxStatement *own = load->source, *end = end_of_reach(function, own);
    int64_t first = 0, last = (int64_t)load->width * load->count;
    if (!address_of(own))
        return (LoadSpan){0, (int)last};
    // A debug build copies the upper half of 8 bytes through a register of its own.
    bool is_upper_half = last == sizeof(uint32_t) && address_of(own)->value == sizeof(uint32_t);
    const PtxOperand address = is_upper_half ? resolved_address(function, own) : *address_of(own);
    for (const PtxStatement *other = own - function->statements > REACH ? own - REACH : function->statements;
         other < end; other++) {
        if (!address_of(other) || other->line != own->line || !statement_is(other, "ld"))
            continue;
        const PtxOperand beside = is_upper_half ? resolved_address(function, other) : *address_of(other);
        if (beside.kind != address.kind || beside.number != address.number || beside.variable != address.variable)
            continue;
        int64_t distance = (int64_t)((uint64_t)beside.value - (uint64_t)address.value);
        if (distance <= -LARGEST_STRUCT || distance >= LARGEST_STRUCT)
            continue;
        first = distance < first ? distance : first;
        last = distance + 1 > last ? distance + 1 : last;
    }
    return (LoadSpan){(int)first, (int)(last - first)};
}

// A register that holds some of the loaded bits, each in its place.
typedef struct {
    int number;
    bool is_masked;
} Carrier;

static const Carrier *carrier_in(const Carrier *carriers, int count, const PtxStatement *user) {
    for (int i = count - 1; i >= 0; i--)
        for (int k = 1; k < user->operand_count; k++)
            if (operand_names(&user->operands[k], carriers[i].number))
                return &carriers[i];
    return NULL;
}

// `word |= bits` with bits that vary is no bit-field: it needs a word that was cleared.
static bool masks(const PtxStatement *statement) {
    return statement_is(statement, "and bfi prmt lop3") ||
           (statement_is(statement, "or") && statement->operands[statement->operand_count - 1].kind == PTX_INTEGER);
}

bool load_keeps_other_bits(const PtxFunction *function, const PtxStatement *load) {
    Carrier carriers[MOST_CARRIERS] = {{load->operands->number, false}};
    int count = load->operands->kind == PTX_REG;
    for (const PtxStatement *user = load + 1, *end = end_of_reach(function, load); count && user < end; user++) {
        const Carrier *from = carrier_in(carriers, count, user);
        if (!from)
            continue;
        if (statement_is(user, "st"))
            return from->is_masked && have_same_address(function, load, user);
        if (count < MOST_CARRIERS && user->operands->kind == PTX_REG &&
            (masks(user) || statement_is(user, "or mov cvt selp")))
            carriers[count++] = (Carrier){user->operands->number, from->is_masked || masks(user)};
    }
    return false;
}

static bool shifts_into_place(const PtxStatement *statement) {
    return statement_is(statement, "prmt bfi") ||
           (statement_is(statement, "shl") && statement->operands[statement->operand_count - 1].kind == PTX_REG);
}

static bool aligns_to_word(const PtxStatement *statement) {
    const PtxOperand *mask = &statement->operands[statement->operand_count - 1];
    return statement_is(statement, "and") && mask->kind == PTX_INTEGER && ((int32_t)mask->value | 1) == -3;
}

bool atomic_is_on_part(const PtxFunction *function, const PtxStatement *atomic) {
    const PtxOperand *address = address_of(atomic), *value = &atomic->operands[atomic->operand_count - 1];
    return address && (derives_from(function, atomic, value, shifts_into_place) ||
                       (strstr(atomic->opcode, ".cas") && derives_from(function, atomic, address, aligns_to_word)));
}
