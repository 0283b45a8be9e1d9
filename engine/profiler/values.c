#include "profiler/values.h"
#include "base/text.h"
#include "sim/opcodes.h"

int statement_bytes(const PtxStatement *statement) {
    const char *opcode = statement->opcode, *type = strrchr(opcode, '.');
    int count = strstr(opcode, ".v4") ? 4 : strstr(opcode, ".v2") ? 2 : 1;
    return type ? count * (int)ptx_type_size(ptx_type_named(type + 1)) : 0;
}

const PtxOperand *statement_address(const PtxStatement *statement) {
    for (int i = 0; i < statement->operand_count; i++)
        if (statement->operands[i].bracketed)
            return &statement->operands[i];
    return NULL;
}

static void gather(const PtxOperand *operand, int *numbers, int *count) {
    if (operand->kind == PTX_REG && *count < MOST_NAMED)
        numbers[(*count)++] = operand->number;
    for (int i = 0; i < operand->item_count; i++)
        gather(&operand->items[i], numbers, count);
}

Registers statement_registers(const PtxStatement *statement) {
    Registers named = {0};
    bool yields = opcode_yields(statement);
    if (yields)
        gather(statement->operands, named.results, &named.result_count);
    for (int i = yields && !opcode_has(statement, OPCODE_ACCUMULATES); i < statement->operand_count; i++)
        gather(&statement->operands[i], named.sources, &named.source_count);
    if (statement->guard)
        gather(statement->guard, named.sources, &named.source_count);
    return named;
}

static int zeros_of(uint64_t number) {
    return __builtin_ctzll(number | 1U << MOST_ZEROS);
}

// The assembler lays a kernel's shared variables out in the order of their declarations.
uint64_t values_shared_offset(const PtxFunction *function, const PtxVariable *variable) {
    uint64_t end = 0;
    for (int i = 0; !variable->in_module && i < function->variable_count; i++) {
        const PtxVariable *other = function->variables[i];
        if (other == variable)
            return ROUND_UP(end, other->align);
        if (other->space == PTX_SHARED)
            end = ROUND_UP(end, other->align) + other->size;
    }
    return 0;
}

int values_zeros(const PtxFunction *function, const Value *values, const PtxOperand *operand) {
    uint64_t added = operand->bracketed ? 0 : (uint64_t)operand->value;
    if (operand->kind == PTX_VARIABLE && operand->variable->space == PTX_SHARED)
        return zeros_of(values_shared_offset(function, operand->variable) + added);
    return operand->kind == PTX_REG       ? values[operand->number].zeros
           : operand->kind == PTX_INTEGER ? zeros_of(added)
                                          : 0;
}

bool values_constant(const Value *values, const PtxOperand *operand, int64_t *number) {
    const Value *value = operand->kind == PTX_REG ? &values[operand->number] : NULL;
    if (value && value->definitions == 1 && statement_is(value->definition, "mov") &&
        value->definition->operand_count == 2)
        operand = &value->definition->operands[1];
    *number = operand->value;
    return operand->kind == PTX_INTEGER;
}

static int least(int a, int b) {
    return a < b ? a : b;
}

typedef enum { RULE_NONE, RULE_SAME, RULE_SUM, RULE_PRODUCT, RULE_PRODUCT_SUM, RULE_SHIFT, RULE_MASK } Rule;

typedef struct {
    Registers named;
    Rule rule;
    bool varies; // whatever its sources are
} Effect;

static Effect effect_of(const PtxStatement *statement) {
    static const char *const names[] = {
        "", "mov cvt", "add sub or xor selp min max", "mul.lo mul.wide", "mad.lo mad.wide", "shl", "and"};
    Effect effect = {.named = statement_registers(statement)};
    for (Rule rule = RULE_SAME; rule <= RULE_MASK && !effect.rule; rule++)
        effect.rule = statement_is(statement, names[rule]) && !strstr(statement->opcode, ".f") ? rule : RULE_NONE;
    const PtxOperand *from = statement->operand_count == 2 ? &statement->operands[1] : NULL;
    effect.varies = statement_is(statement, "atom shfl ld.local elect") ||
                    (from && from->kind == PTX_NAME && (strstr(from->name, "%tid") || strstr(from->name, "%lane")));
    return effect;
}

static int result_zeros(const PtxFunction *function, const Value *values, const PtxStatement *statement, Rule rule) {
    int of[4] = {0};
    for (int i = 1; rule && i < least(statement->operand_count, 4); i++)
        of[i] = values_zeros(function, values, &statement->operands[i]);
    switch (rule) {
    case RULE_NONE: break;
    case RULE_SAME: return of[1];
    case RULE_SUM: return least(of[1], of[2]);
    case RULE_PRODUCT: return of[1] + of[2];
    case RULE_PRODUCT_SUM: return least(of[1] + of[2], of[3]);
    case RULE_SHIFT: {
        const PtxOperand *by = &statement->operands[statement->operand_count - 1];
        return of[1] + (by->kind == PTX_INTEGER ? (int)(by->value & 63) : 0);
    }
    case RULE_MASK: return of[1] > of[2] ? of[1] : of[2];
    }
    return 0;
}

// It starts from the best case and gives way until nothing changes, so a loop's pointer keeps what its step keeps.
Value *values_of(Arena *arena, const PtxFunction *function) {
    Value *values = ARENA_NEW(arena, Value, function->register_count);
    Effect *effects = ARENA_NEW(arena, Effect, function->statement_count);
    for (int i = 0; i < function->statement_count; i++) {
        effects[i] = effect_of(&function->statements[i]);
        const Registers *named = &effects[i].named;
        bool sums = statement_is(&function->statements[i], "add.f32 add.f64 sub.f32 sub.f64");
        for (int k = 0; k < named->source_count; k++) {
            Value *value = &values[named->sources[k]];
            value->only_summed = sums && (value->only_summed || !value->last_use);
            value->last_use = &function->statements[i];
        }
        for (int k = 0; k < named->result_count; k++) {
            Value *value = &values[named->results[k]];
            value->zeros = MOST_ZEROS;
            value->first = value->definitions++ ? value->first : &function->statements[i];
            value->definition = &function->statements[i];
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < function->statement_count; i++) {
            const Registers *named = &effects[i].named;
            int zeros = result_zeros(function, values, &function->statements[i], effects[i].rule);
            bool varies = effects[i].varies;
            for (int k = 0; k < named->source_count; k++)
                varies |= values[named->sources[k]].varies;
            for (int k = 0; k < named->result_count; k++) {
                Value *value = &values[named->results[k]];
                changed |= zeros < value->zeros || (varies && !value->varies);
                value->zeros = (uint8_t)least(zeros, value->zeros);
                value->varies |= varies;
            }
        }
    }
    return values;
}
