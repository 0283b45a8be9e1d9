// How many registers the values that live through a basic block take up. The others are free for its loads.
#include "profiler/sketch.h"
#include "sim/opcodes.h"

// Parameters, constants and the block's index are operands of instructions, or are fetched anew.
static bool needs_register(const Value *values, const Value *value) {
    const PtxStatement *from = value->definition;
    if (value->definitions != 1 || value->varies || !statement_is(from, "ld.param mov cvta"))
        return true;
    const PtxOperand *source = &from->operands[from->operand_count - 1];
    return source->kind == PTX_REG &&
           (values[source->number].definition >= from || needs_register(values, &values[source->number]));
}

// A value from before a loop that is used in it lives until the loop ends. A loop's basic blocks stand together.
static int last_block_of(const Sketcher *sketcher, const int *loop_ends, int first, int last_use) {
    int last = last_use;
    for (int head = first + 1; head <= last_use; head++)
        last = loop_ends[head - sketcher->first] > last ? loop_ends[head - sketcher->first] : last;
    return last;
}

int *sketch_live_words(const Sketcher *sketcher) {
    const PtxFunction *function = sketcher->function;
    const int count = sketcher->end - sketcher->first;
    int *live = ARENA_NEW(sketcher->arena, int, count + 1), *loop_ends = ARENA_NEW(sketcher->arena, int, count);
    int *block_of = ARENA_NEW(sketcher->arena, int, function->statement_count);
    for (int number = sketcher->first; number < sketcher->end; number++) {
        const BasicBlock *basic_block = &sketcher->program->basic_blocks[number];
        for (int i = basic_block->first; i < basic_block->end; i++)
            block_of[i] = number;
        if (basic_block->taken >= sketcher->first && basic_block->taken <= number)
            loop_ends[basic_block->taken - sketcher->first] = number;
    }
    for (int i = 0; i < function->variable_count; i++) {
        const PtxVariable *variable = function->variables[i];
        if (variable->space != PTX_REGISTER || variable->type == PTX_pred)
            continue;
        const int words = ptx_type_size(variable->type) > 4 ? 2 : 1;
        for (int k = 0; k == 0 || k < variable->registers; k++) {
            const Value *value = &sketcher->values[variable->first_register + k];
            if (!value->first || !value->last_use)
                continue;
            int first = block_of[value->first - function->statements];
            int last_use = block_of[value->last_use - function->statements];
            if (first < sketcher->first || last_use <= first || !needs_register(sketcher->values, value))
                continue;
            live[first + 1 - sketcher->first] += words;
            live[last_block_of(sketcher, loop_ends, first, last_use) + 1 - sketcher->first] -= words;
        }
    }
    for (int i = 1; i < count; i++)
        live[i] += live[i - 1];
    return live;
}
