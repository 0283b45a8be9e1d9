// Loops of one basic block, which the assembler unrolls further than the PTX has them.
#include "profiler/sketch.h"
#include "sim/opcodes.h"

enum { LONGEST_JOINED = 60, ROUNDS_JOINED = 4 }; // statements; rounds

static bool is_within(const Sketcher *sketcher, const BasicBlock *loop, const PtxStatement *statement) {
    const PtxStatement *statements = sketcher->function->statements;
    return statement && statement >= statements + loop->first && statement < statements + loop->end;
}

// Of a register whose last definition adds a number to itself; else 0.
static int64_t step_of(const Value *value) {
    const PtxStatement *add = value->definition;
    bool steps = add && statement_is(add, "add") && add->operand_count == 3 && add->operands[1].kind == PTX_REG &&
                 add->operands[1].number == add->operands[0].number && add->operands[2].kind == PTX_INTEGER;
    return steps ? add->operands[2].value : 0;
}

static const PtxOperand *start_of(const Value *value) {
    bool has_start = value->definitions == 2 && statement_is(value->first, "mov") && value->first->operand_count == 2;
    return has_start ? &value->first->operands[1] : NULL;
}

// The comparison that ends the loop, if it is that of a counter with a fixed step.
static const PtxStatement *test_of(const Sketcher *sketcher, const BasicBlock *loop) {
    if (loop->taken != loop - sketcher->program->basic_blocks)
        return NULL;
    const PtxOperand *guard = sketcher->function->statements[loop->end - 1].guard;
    const PtxStatement *test = guard && guard->kind == PTX_REG ? sketcher->values[guard->number].definition : NULL;
    bool counts = test && test->operand_count == 3 && test->operands[1].kind == PTX_REG &&
                  step_of(&sketcher->values[test->operands[1].number]);
    return counts ? test : NULL;
}

bool sketch_loop_is_counted(const Sketcher *sketcher, const BasicBlock *loop) {
    return test_of(sketcher, loop);
}

// It does so for a short loop with a known number of rounds, which it can take in fours.
bool sketch_loop_joins_rounds(const Sketcher *sketcher, const BasicBlock *loop) {
    const PtxStatement *test = test_of(sketcher, loop);
    if (!test || loop->end - loop->first > LONGEST_JOINED)
        return false;
    for (int i = loop->first; i < loop->end - 1; i++) {
        const PtxStatement *statement = &sketcher->function->statements[i];
        if (statement->keeps_loop || opcode_has(statement, OPCODE_ORDERS) || statement_is(statement, "st.shared"))
            return false;
    }
    const Value *counter = &sketcher->values[test->operands[1].number];
    int64_t start = 0, end = 0;
    return start_of(counter) && values_constant(sketcher->values, start_of(counter), &start) &&
           values_constant(sketcher->values, &test->operands[2], &end) &&
           (int64_t)(int32_t)((uint64_t)end - (uint64_t)start) / step_of(counter) % ROUNDS_JOINED == 0;
}

static bool own_stride(const Sketcher *sketcher, const BasicBlock *loop, const PtxStatement *user,
                       const PtxOperand *operand, Stride *stride) {
    const Value *value = operand->kind == PTX_REG ? &sketcher->values[operand->number] : NULL;
    bool changes = value && is_within(sketcher, loop, value->definition);
    if (changes && !(step_of(value) && start_of(value) && value->definition > user))
        return false;
    *stride = (Stride){changes ? step_of(value) : 0,
                       values_zeros(sketcher->function, sketcher->values, changes ? start_of(value) : operand)};
    return true;
}

bool sketch_loop_stride(const Sketcher *sketcher, const BasicBlock *loop, const PtxStatement *user,
                        const PtxOperand *operand, Stride *stride) {
    if (own_stride(sketcher, loop, user, operand, stride))
        return true;
    const Value *value = &sketcher->values[operand->number];
    const PtxStatement *sum = value->definition;
    Stride a, b;
    if (value->definitions != 1 || !statement_is(sum, "add") || sum->operand_count != 3 ||
        !own_stride(sketcher, loop, sum, &sum->operands[1], &a) ||
        !own_stride(sketcher, loop, sum, &sum->operands[2], &b))
        return false;
    *stride = (Stride){(int64_t)((uint64_t)a.step + (uint64_t)b.step), a.zeros < b.zeros ? a.zeros : b.zeros};
    return true;
}
