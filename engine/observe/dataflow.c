#include "observe/dataflow.h"

#include <stddef.h>

enum { FURTHEST_BACK = 2048, MOST_STEPS = 4 }; // statements, and definitions

bool operands_equal(const PtxOperand *a, const PtxOperand *b) {
    return a->kind == b->kind && a->value == b->value && a->variable == b->variable && a->number == b->number;
}

const PtxStatement *definition_of(const PtxFunction *function, const PtxStatement *user, const PtxOperand *operand) {
    for (const PtxStatement *at = user;
         operand->kind == PTX_REG && at > function->statements && user - at < FURTHEST_BACK;) {
        at--;
        if (at->operand_count && !at->operands->bracketed && operand_names(at->operands, operand->number))
            return at;
    }
    return NULL;
}

const PtxOperand *address_of(const PtxStatement *access) {
    for (int i = 0; i < access->operand_count; i++)
        if (access->operands[i].bracketed)
            return &access->operands[i];
    return NULL;
}

PtxOperand resolved_address(const PtxFunction *function, const PtxStatement *access) {
    PtxOperand address = *address_of(access);
    const PtxStatement *user = access;
    for (int step = 0; step < MOST_STEPS && (user = definition_of(function, user, &address)); step++) {
        const PtxOperand *from = &user->operands[1];
        bool adds = statement_is(user, "add") && user->operand_count == 3 && from[1].kind == PTX_INTEGER;
        if (!adds && !(statement_is(user, "mov cvta") && user->operand_count == 2))
            break;
        int64_t offset =
            (int64_t)((uint64_t)address.value + (uint64_t)from->value + (adds ? (uint64_t)from[1].value : 0));
        address = *from;
        address.value = offset;
    }
    return address;
}

bool have_same_address(const PtxFunction *function, const PtxStatement *a, const PtxStatement *b) {
    if (!address_of(a) || !address_of(b))
        return false;
    PtxOperand first = resolved_address(function, a), second = resolved_address(function, b);
    return operands_equal(address_of(a), address_of(b)) || operands_equal(&first, &second);
}

static bool derives_within(const PtxFunction *function, const PtxStatement *user, const PtxOperand *operand,
                           bool (*test)(const PtxStatement *), int steps) {
    const PtxStatement *definition = steps ? definition_of(function, user, operand) : NULL;
    if (!definition || address_of(definition))
        return false;
    bool derives = test(definition);
    for (int i = 1; !derives && i < definition->operand_count; i++)
        derives = derives_within(function, definition, &definition->operands[i], test, steps - 1);
    return derives;
}

bool derives_from(const PtxFunction *function, const PtxStatement *user, const PtxOperand *operand,
                  bool (*test)(const PtxStatement *)) {
    return derives_within(function, user, operand, test, MOST_STEPS);
}
