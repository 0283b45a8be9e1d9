#include "profiler/own_inputs.h"

#include "observe/sites.h"
#include "ptx/flow.h"
#include "sim/operands.h"

// What depends on the thread's input in one function.
typedef struct {
    bool *registers, *variables, *statements;
} Marks;

typedef struct {
    const SimProgram *program;
    Marks *functions; // by their index in the module
    bool *is_open;    // by basic block, for mark_branch
    bool changed;
} Search;

static void set_mark(Search *search, bool *mark) {
    search->changed |= !*mark;
    *mark = true;
}

// NULL for a constant, a list or a variable that is no parameter of a function.
static bool *mark_of(const Marks *marks, const PtxOperand *operand) {
    if (operand->kind == PTX_VARIABLE && operand->variable->space == PTX_PARAM && !operand->variable->in_module)
        return &marks->variables[operand->variable->index];
    return operand->kind == PTX_REG ? &marks->registers[operand->number] : NULL;
}

static bool is_marked(const Marks *marks, const PtxOperand *operand) {
    bool any = mark_of(marks, operand) && *mark_of(marks, operand);
    for (int i = 0; i < operand->item_count; i++)
        any |= is_marked(marks, &operand->items[i]);
    return any;
}

static void mark_result(Search *search, const Marks *marks, const PtxOperand *operand) {
    if (mark_of(marks, operand) && !(operand->bracketed && operand->kind == PTX_REG))
        set_mark(search, mark_of(marks, operand));
    for (int i = 0; !operand->bracketed && i < operand->item_count; i++)
        mark_result(search, marks, &operand->items[i]);
}

// call (results), name, (arguments)
static void mark_arguments(Search *search, const Marks *marks, const PtxStatement *call) {
    const PtxOperand *name = &call->operands[call->operands[0].kind == PTX_LIST];
    if (name + 1 >= call->operands + call->operand_count || name->kind != PTX_NAME)
        return;
    const PtxFunction *callee = ptx_function(&search->program->module->ptx, name->name);
    bool *variables = callee ? search->functions[callee->index].variables : NULL;
    for (int i = 0; variables && i < name[1].item_count && i < callee->parameter_count; i++)
        if (is_marked(marks, &name[1].items[i]))
            set_mark(search, &variables[ptx_parameter(callee, i)->index]);
}

static bool joins_lanes(const BasicBlock *block) {
    for (int i = block->first; i < block->end; i++)
        if (statement_is(&block->function->statements[i], "vote bar barrier"))
            return true;
    return false;
}

// Yields how many are newly open. A way that ends at once, as at a failed assert, meets no other.
static int open_successors(Search *search, int number) {
    const BasicBlock *blocks = search->program->basic_blocks;
    int opened = 0;
    for (int way = 0; way < 2; way++) {
        int next = way ? blocks[number].taken : blocks[number].next;
        if (next <= number || search->is_open[next] ||
            (blocks[next].taken == FLOW_NONE && blocks[next].next == FLOW_NONE && !joins_lanes(&blocks[next])))
            continue;
        search->is_open[next] = true;
        opened++;
    }
    return opened;
}

// Marks the statements between the branch that ends a basic block and the place where its ways meet again.
static void mark_branch(Search *search, const Marks *marks, int number) {
    bool have_met = false;
    for (int open = open_successors(search, number); open; open--) {
        while (!search->is_open[number])
            number++;
        search->is_open[number] = false;
        const BasicBlock *block = &search->program->basic_blocks[number];
        have_met = have_met || open == 1 || joins_lanes(block);
        for (int i = block->first; !have_met && i < block->end; i++)
            set_mark(search, &marks->statements[i]);
        open += have_met ? 0 : open_successors(search, number);
    }
}

static void follow(Search *search, int number) {
    const BasicBlock *block = &search->program->basic_blocks[number];
    const Marks *marks = &search->functions[block->function->index];
    for (int i = block->first; i < block->end; i++) {
        const PtxStatement *statement = &block->function->statements[i];
        bool depends = marks->statements[i] || (statement->guard && is_marked(marks, statement->guard)) ||
                       (text_starts(statement->opcode, "ld.") && strstr(statement->opcode, ".global"));
        for (int k = 0; k < statement->operand_count; k++)
            depends |= (k > 0 || statement->operands[0].bracketed) && is_marked(marks, &statement->operands[k]);
        if (!depends || !statement->operand_count || statement_is(statement, "vote bar barrier"))
            continue;
        marks->statements[i] = true;
        if (statement_is(statement, "bra"))
            mark_branch(search, marks, number);
        else if (statement_is(statement, "call"))
            mark_arguments(search, marks, statement);
        else
            mark_result(search, marks, &statement->operands[0]);
    }
}

const bool *own_inputs_find(Arena *arena, const SimProgram *program) {
    Search search = {program, ARENA_NEW(arena, Marks, program->module->ptx.function_count),
                     ARENA_NEW(arena, bool, program->basic_block_count), .changed = true};
    for (int i = 0; i < program->basic_block_count; i++) {
        const PtxFunction *function = program->basic_blocks[i].function;
        if (!search.functions[function->index].statements)
            search.functions[function->index] = (Marks){ARENA_NEW(arena, bool, function->register_count + 1),
                                                        ARENA_NEW(arena, bool, function->variable_count + 1),
                                                        ARENA_NEW(arena, bool, function->statement_count + 1)};
    }
    while (search.changed) {
        search.changed = false;
        for (int i = 0; i < program->basic_block_count; i++)
            follow(&search, i);
    }
    bool *sites = ARENA_NEW(arena, bool, program->site_count + 1);
    for (const Insn *insn = program->code; insn < program->code + program->insn_count; insn++) {
        const PtxFunction *function = insn_accesses(insn) ? function_of(program, insn) : NULL;
        if (function && insn->role != ROLE_LOAD)
            sites[insn->site] = search.functions[function->index].statements[insn->source - function->statements];
    }
    return sites;
}
