// Loops of one basic block, which the assembler unrolls further than the PTX has them.
#include "profiler/sketch.h"
#include "sim/opcodes.h"

enum { LONGEST_JOINED = 64, DEEPEST_ADDRESS = 6 }; // statements
enum { ROUNDS_JOINED = 4, LONGEST_SHIFT = 31 };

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
    int64_t start = 0, end = 0, step = step_of(counter);
    return step && start_of(counter) && values_constant(sketcher->values, start_of(counter), &start) &&
           values_constant(sketcher->values, &test->operands[2], &end) &&
           (int64_t)(int32_t)((uint64_t)end - (uint64_t)start) / step % ROUNDS_JOINED == 0;
}

static Stride scaled(Stride stride, int64_t factor) {
    return (Stride){(int64_t)((uint64_t)stride.step * (uint64_t)factor),
                    stride.zeros + (factor ? __builtin_ctzll((uint64_t)factor) : MOST_ZEROS)};
}

static Stride summed(Stride a, Stride b) {
    return (Stride){(int64_t)((uint64_t)a.step + (uint64_t)b.step), a.zeros < b.zeros ? a.zeros : b.zeros};
}

static bool stride_of(const Sketcher *sketcher, const BasicBlock *loop, const PtxStatement *user,
                      const PtxOperand *operand, int depth, Stride *stride) {
    const Value *value = operand->kind == PTX_REG ? &sketcher->values[operand->number] : NULL;
    const PtxStatement *from = value ? value->definition : NULL;
    if (!is_within(sketcher, loop, from)) {
        *stride = (Stride){0, values_zeros(sketcher->function, sketcher->values, operand)};
        return true;
    }
    if (step_of(value) && start_of(value) && from > user) {
        *stride = (Stride){step_of(value), values_zeros(sketcher->function, sketcher->values, start_of(value))};
        return true;
    }
    if (value->definitions != 1 || depth == DEEPEST_ADDRESS || from->operand_count < 3 ||
        !stride_of(sketcher, loop, from, &from->operands[1], depth + 1, stride))
        return false;
    int64_t number = 0;
    bool by_number = values_constant(sketcher->values, &from->operands[2], &number);
    if (statement_is(from, "shl") && by_number)
        *stride = scaled(*stride, (int64_t)1 << (number & LONGEST_SHIFT));
    else if (statement_is(from, "mul.lo mad.lo") && by_number)
        *stride = scaled(*stride, number);
    else if (!statement_is(from, "add"))
        return false;
    Stride added = {0, MOST_ZEROS};
    if (statement_is(from, "add mad") &&
        !stride_of(sketcher, loop, from, &from->operands[from->operand_count - 1], depth + 1, &added))
        return false;
    *stride = summed(*stride, added);
    return true;
}

bool sketch_loop_stride(const Sketcher *sketcher, const BasicBlock *loop, const PtxStatement *user,
                        const PtxOperand *operand, Stride *stride) {
    return stride_of(sketcher, loop, user, operand, 0, stride);
}
