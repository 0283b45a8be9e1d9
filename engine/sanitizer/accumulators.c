// The observer that finds uses of a wgmma's result before the wait for it. Each basic block is boiled down to what it
// does to the registers that such a result can reach.
#include "observe/observers.h"
#include "sim/fault.h"
#include "sim/opcodes.h"

#include <stdio.h>
#include <stdlib.h>

typedef enum { STEP_START, STEP_COMMIT, STEP_WAIT, STEP_COPY, STEP_USE, STEP_SET } StepKind;

typedef struct {
    StepKind kind;
    int number, from; // of registers, from 1; for a wait, the first is how many groups may be left
    const PtxStatement *statement;
} Step;

typedef struct {
    Arena arena;
    const Launch *launch;
    Step *steps;
    int step_count, register_count;
    int *starts;  // by basic block, and one more
    int *numbers; // by a register of the function at hand; 0 for one that no result reaches
} Accumulators;

typedef struct {
    const PtxStatement *product; // that has last been started for it; NULL if it has another value
    uint32_t group;
} Pending;

typedef struct {
    uint32_t commits, landed;
    Pending registers[];
} WarpState;

typedef struct {
    Arena arena;
    const Accumulators *grid;
    WarpState **warps; // by slot, then by warp
    int warp_count;
    Findings findings;
} CoreState;

static bool is_copy(const PtxStatement *statement) {
    return statement_is(statement, "mov") && statement->operand_count == 2 && statement->operands[0].kind == PTX_REG &&
           statement->operands[1].kind == PTX_REG;
}

static bool follow(Accumulators *grid, const PtxOperand *operand) {
    bool is_new = operand->kind == PTX_REG && !grid->numbers[operand->number];
    if (is_new)
        grid->numbers[operand->number] = ++grid->register_count;
    return is_new;
}

static void find_registers(Accumulators *grid, const PtxFunction *function) {
    grid->numbers = ARENA_NEW(&grid->arena, int, function->register_count);
    for (bool changed = true; changed;) {
        changed = false;
        for (const PtxStatement *at = function->statements; at < function->statements + function->statement_count;
             at++) {
            for (int i = 0; statement_is(at, "wgmma.mma_async") && at->operand_count && i < at->operands->item_count;
                 i++)
                changed |= follow(grid, &at->operands->items[i]);
            if (is_copy(at) && grid->numbers[at->operands[1].number])
                changed |= follow(grid, at->operands);
        }
    }
}

static void add_steps(Accumulators *grid, StepKind kind, const PtxStatement *statement, const PtxOperand *operand) {
    if (operand->kind == PTX_REG && grid->numbers[operand->number])
        *ARENA_PUSH(&grid->arena, grid->steps, grid->step_count) = (Step){
            kind, grid->numbers[operand->number], kind == STEP_COPY ? grid->numbers[operand[1].number] : 0, statement};
    for (int i = 0; i < operand->item_count; i++)
        add_steps(grid, kind, statement, &operand->items[i]);
}

// A statement with a guard may not run, so it is taken to do only what cannot cause a finding.
static void add_statement(Accumulators *grid, const PtxStatement *statement) {
    const PtxOperand *operands = statement->operands;
    if (statement_is(statement, "wgmma.commit_group wgmma.wait_group")) {
        *ARENA_PUSH(&grid->arena, grid->steps, grid->step_count) = (Step){
            statement->operand_count ? STEP_WAIT : STEP_COMMIT, operands ? (int)operands->value : 0, 0, statement};
    } else if (is_copy(statement) && !statement->guard) {
        add_steps(grid, STEP_COPY, statement, operands);
    } else {
        bool yields = opcode_yields(statement),
             starts = statement_is(statement, "wgmma.mma_async") && !statement->guard;
        for (int i = yields; !statement->guard && i < statement->operand_count; i++)
            add_steps(grid, STEP_USE, statement, &operands[i]);
        if (yields)
            add_steps(grid, starts ? STEP_START : STEP_SET, statement, operands);
    }
}

static void *begin_grid(void *context, const Launch *launch) {
    (void)context;
    const SimProgram *program = launch->program;
    bool multiplies = false;
    for (int i = 0; program->is_async && i < program->insn_count; i++)
        multiplies |= program->code[i].async == ASYNC_PRODUCT;
    if (!multiplies)
        return NULL;
    Accumulators *grid = must(calloc(1, sizeof *grid));
    grid->launch = launch;
    grid->starts = ARENA_NEW(&grid->arena, int, program->basic_block_count + 1);
    for (int number = 0; number < program->basic_block_count; number++) {
        const BasicBlock *basic_block = &program->basic_blocks[number];
        if (!number || basic_block->function != basic_block[-1].function)
            find_registers(grid, basic_block->function);
        for (int i = basic_block->first; i < basic_block->end; i++)
            add_statement(grid, &basic_block->function->statements[i]);
        grid->starts[number + 1] = grid->step_count;
    }
    return grid;
}

static void end_grid(void *state, bool completed) {
    (void)completed;
    arena_free(&((Accumulators *)state)->arena);
    free(state);
}

static void *begin_core(void *grid) {
    CoreState *core = must(calloc(1, sizeof *core));
    core->grid = grid;
    return core;
}

static void end_core(void *state) {
    CoreState *core = state;
    for (int i = 0; i < core->findings.count; i++)
        findings_add(core->grid->launch->run->findings, &core->findings.items[i]);
    findings_free(&core->findings);
    arena_free(&core->arena);
    free(core);
}

static void begin_block(void *state, const Block *block) {
    CoreState *core = state;
    int warps = core->grid->launch->warps_per_block;
    size_t size = sizeof(WarpState) + (size_t)(core->grid->register_count + 1) * sizeof(Pending);
    while (core->warp_count < (block->slot + 1) * warps)
        *ARENA_PUSH(&core->arena, core->warps, core->warp_count) = arena_alloc(&core->arena, size);
    for (int i = 0; i < warps; i++)
        memset(core->warps[block->slot * warps + i], 0, size);
}

static void report(CoreState *core, const Warp *warp, uint32_t mask, const Step *use, const PtxStatement *product) {
    Finding finding = launch_finding(core->grid->launch, MESSAGE_WGMMA_RESULT_RACE, use->statement, warp->block->index,
                                     warp_thread(warp, (uint32_t)__builtin_ctz(mask)));
    finding.count = (uint64_t)__builtin_popcount(mask);
    finding.other_line = product->line;
    snprintf(finding.other_file, sizeof finding.other_file, "%s", product->file ? product->file : "");
    FINDING_SAY(&finding,
                M_("%s uses a result of the wgmma on line %d, which may not be over yet. Put wgmma.commit_group after "
                   "the product, and wgmma.wait_group before the first use."),
                product->line);
    text_print(finding.summary, sizeof finding.summary, M_("line %d does not wait for line %d"), finding.line,
               finding.other_line);
    findings_add(&core->findings, &finding);
}

static void enter_basic_block(void *state, const Warp *warp, uint32_t number, uint32_t mask) {
    CoreState *core = state;
    const Accumulators *grid = core->grid;
    WarpState *own = core->warps[warp->block->slot * grid->launch->warps_per_block + warp->index];
    for (const Step *step = grid->steps + grid->starts[number]; step < grid->steps + grid->starts[number + 1]; step++) {
        Pending *pending = &own->registers[step->kind == STEP_WAIT ? 0 : step->number];
        switch (step->kind) {
        case STEP_START: *pending = (Pending){step->statement, own->commits}; break;
        case STEP_COMMIT: own->commits++; break;
        case STEP_WAIT:
            if ((int64_t)own->commits - step->number > own->landed)
                own->landed = own->commits - (uint32_t)step->number;
            break;
        case STEP_COPY: *pending = own->registers[step->from]; break;
        case STEP_SET: pending->product = NULL; break;
        case STEP_USE:
            if (pending->product && pending->group >= own->landed)
                report(core, warp, mask, step, pending->product);
            break;
        }
    }
}

const SimObserver accumulators_observer = {.grid_begin = begin_grid,
                                           .grid_end = end_grid,
                                           .core_begin = begin_core,
                                           .core_end = end_core,
                                           .block_begin = begin_block,
                                           .basic_block = enter_basic_block};
