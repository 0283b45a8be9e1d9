// Loops of one basic block, which the assembler unrolls further than the PTX has them.
#include "profiler/sketch.h"
#include "sim/opcodes.h"

enum { LONGEST_JOINED = 64, LONGEST_STAGED = 29, DEEPEST_ADDRESS = 6 }; // statements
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
    if (loop->taken < 0 || sketcher->program->basic_blocks[loop->taken].first != loop->first)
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

static bool may_unroll(const Sketcher *sketcher, const BasicBlock *loop, int longest) {
    bool may = test_of(sketcher, loop) && loop->end - loop->first <= longest;
    for (int i = loop->first; may && i < loop->end - 1; i++) {
        const PtxStatement *statement = &sketcher->function->statements[i];
        may = !statement->keeps_loop && !opcode_has(statement, OPCODE_ORDERS) && !statement_is(statement, "st.shared");
    }
    return may;
}

// 0 if their number is unknown.
static int64_t rounds_of(const Sketcher *sketcher, const PtxStatement *test) {
    const Value *counter = &sketcher->values[test->operands[1].number];
    int64_t start = 0, end = 0, step = step_of(counter);
    bool is_known = step && start_of(counter) && values_constant(sketcher->values, start_of(counter), &start) &&
                    values_constant(sketcher->values, &test->operands[2], &end);
    return is_known ? (int64_t)(int32_t)((uint64_t)end - (uint64_t)start) / step : 0;
}

// It does so for a short loop with a known number of rounds, which it can take in fours.
bool sketch_loop_joins_rounds(const Sketcher *sketcher, const BasicBlock *loop) {
    int64_t rounds = may_unroll(sketcher, loop, LONGEST_JOINED) ? rounds_of(sketcher, test_of(sketcher, loop)) : 0;
    return rounds && rounds % ROUNDS_JOINED == 0;
}

Stages sketch_loop_stages(const Sketcher *sketcher, const BasicBlock *loop) {
    const PtxStatement *test = may_unroll(sketcher, loop, LONGEST_STAGED) ? test_of(sketcher, loop) : NULL;
    if (!test || rounds_of(sketcher, test) || !statement_is(test, "setp.lt.s32 setp.gt.s32 setp.ne.s32"))
        return (Stages){0};
    const SimProgram *program = sketcher->program;
    for (const Insn *insn = program->code + loop->entry; insn < program->code + program->insn_count; insn++)
        if (insn->source == test)
            return (Stages){insn->op[1], insn->op[2], (int16_t)step_of(&sketcher->values[test->operands[1].number])};
    return (Stages){0};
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
    const PtxStatement *next =
        statement_is(from, "mov") && from->operand_count == 2 && from->operands[1].kind == PTX_REG
            ? sketcher->values[from->operands[1].number].definition
            : NULL;
    if (is_within(sketcher, loop, next) && statement_is(next, "add") && next->operand_count == 3 &&
        next->operands[1].number == operand->number && next->operands[2].kind == PTX_INTEGER) { // by way of a copy
        *stride = (Stride){next->operands[2].value, value->zeros};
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
