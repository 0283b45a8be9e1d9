#include "sanitizer/targets.h"

typedef struct {
    Arena *arena;
    const Launch *launch;
    Targets targets;
    TargetKind kind;
    bool *points; // by register: it goes into the address of such an access
    bool changed;
} Search;

bool targets_hold(const Targets *targets, uint64_t allocation) {
    for (int i = 0; i < targets->count; i++)
        if (targets->allocations[i] == allocation)
            return true;
    return targets->any;
}

static void add_target(Search *search, uint64_t pointer) {
    SimRegion region;
    if (memory_nearest(&search->launch->sim->memory, pointer, &region) &&
        !targets_hold(&search->targets, region.address))
        *ARENA_PUSH(search->arena, search->targets.allocations, search->targets.count) = region.address;
}

static void follow(Search *search, const PtxOperand *operand) {
    const PtxVariable *variable = operand->variable;
    if (operand->kind == PTX_REG && ptx_type_size(variable->type) == 8 && !search->points[operand->number])
        search->points[operand->number] = search->changed = true;
    else if (operand->kind == PTX_VARIABLE && variable->in_module && variable->space == PTX_GLOBAL)
        add_target(search, search->launch->program->module->addresses[variable->index]);
    search->targets.any |= operand->kind == PTX_LIST; // a pointer that is put together from halves
}

static void add_parameter(Search *search, const PtxFunction *function, const PtxOperand *address, int element) {
    const SimProgram *program = search->launch->program;
    bool known = function->is_kernel && address->kind == PTX_VARIABLE && !address->variable->in_module &&
                 address->variable->index < function->parameter_count;
    uint64_t pointer = 0, at = known ? program->kernel->slots[address->variable->index].offset : UINT32_MAX;
    at += (uint64_t)address->value + (uint64_t)element * sizeof pointer;
    if (!range_holds(0, program->parameter_bytes, at, sizeof pointer)) {
        search->targets.any = true;
        return;
    }
    memcpy(&pointer, search->launch->parameters + at, sizeof pointer);
    add_target(search, pointer);
}

static bool is_of_kind(const PtxStatement *statement, TargetKind kind) {
    const char *opcode = statement->opcode;
    bool is_atomic = text_starts(opcode, "atom.") || text_starts(opcode, "red.");
    if ((!statement->operands[0].bracketed && !statement->operands[1].bracketed) || strstr(opcode, ".shared") ||
        strstr(opcode, ".local") || strstr(opcode, ".param"))
        return false;
    if (kind == TARGETS_OF_READ_ONLY_LOADS)
        return strstr(opcode, ".nc") && !statement->in_library;
    return kind == TARGETS_OF_WRITES ? is_atomic || statement->operands[0].bracketed
                                     : !is_atomic || strstr(opcode, ".cta");
}

static void step_back(Search *search, const PtxFunction *function, const PtxStatement *statement) {
    const PtxOperand *first = statement->operands;
    if (statement->operand_count < 2)
        return;
    if (is_of_kind(statement, search->kind))
        follow(search, &first[!first->bracketed]);
    for (int element = 0; !first->bracketed && element < (first->item_count ? first->item_count : 1); element++) {
        const PtxOperand *result = first->item_count ? &first->items[element] : first;
        if (result->kind != PTX_REG || !search->points[result->number])
            continue;
        if (first[1].bracketed)
            add_parameter(search, function, &first[1], element);
        for (int i = 1; !first[1].bracketed && i < statement->operand_count; i++)
            follow(search, &first[i]);
    }
}

Targets targets_find(Arena *arena, const Launch *launch, TargetKind kind) {
    const SimProgram *program = launch->program;
    Search search = {.arena = arena, .launch = launch, .kind = kind};
    for (int number = 0; number < program->basic_block_count; number++) {
        const PtxFunction *function = program->basic_blocks[number].function;
        if (number && function == program->basic_blocks[number - 1].function)
            continue;
        search.points = ARENA_NEW(arena, bool, function->register_count);
        do {
            search.changed = false;
            for (int i = function->statement_count - 1; i >= 0; i--)
                step_back(&search, function, &function->statements[i]);
        } while (search.changed && !search.targets.any);
    }
    return search.targets;
}
