#include "sim/steering.h"

#include "sim/builtin.h"
#include "sim/operands.h"
#include "sim/warp.h"

typedef struct {
    const SimProgram *program;
    Steering *steering;
    bool *repeats; // by instruction: it is in a loop, or in a function that a loop may call
    bool *lasts;   // by row / 4: it keeps its value from one statement to another
    bool changed;
} Search;

static void mark(Search *search, uint32_t row, Steers level) {
    uint8_t *steers = &search->steering->steers[row / 4];
    if (*steers < level) {
        *steers = (uint8_t)level;
        search->changed |= search->lasts[row / 4];
    }
}

static Steers results_steer(const Search *search, const Operands *operands) {
    Steers level = STEERS_NOT;
    for (int i = 0; i < operands->result_count; i++)
        if (row_steers(search->steering, operands->results[i]) > level)
            level = row_steers(search->steering, operands->results[i]);
    return level;
}

// Not so for one that only skips statistics or a printf, as in a wait that reports now and then.
static bool branch_matters(const Search *search, const Insn *branch) {
    bool prints = false, stores_locally = false;
    for (const Insn *insn = branch + 1; insn < branch + branch->jump; insn++) {
        Operands operands = insn_operands(insn);
        if (insn->role == ROLE_CALL && insn->call->builtin == builtin_printf)
            prints = true;
        else if (insn->role == ROLE_STORE && insn->space == PTX_LOCAL)
            stores_locally = true;
        else if ((insn->role != ROLE_VALUE && insn->role != ROLE_LOAD && insn->role != ROLE_NONE) ||
                 results_steer(search, &operands))
            return true;
    }
    return branch->jump <= 0 || (stores_locally && !prints) ||
           !search->repeats[branch + branch->jump - search->program->code];
}

static Steers sources_steer(const Search *search, const Insn *insn, Steers results) {
    bool is_read = insn_accesses(insn) && search->steering->spaces & space_bits(insn);
    switch ((Role)insn->role) {
    case ROLE_STORE: return is_read ? STEERS_BY_MEMORY : STEERS_NOT;
    case ROLE_ATOMIC: return is_read ? STEERS_DIRECTLY : STEERS_NOT;
    case ROLE_BRANCH: return branch_matters(search, insn) ? STEERS_DIRECTLY : STEERS_NOT;
    case ROLE_BARRIER:
    case ROLE_CALL:
    case ROLE_LEAVE: return STEERS_DIRECTLY;
    default: return results;
    }
}

static void follow(Search *search, const Insn *insn) {
    Steering *steering = search->steering;
    Operands operands = insn_operands(insn);
    Steers results = results_steer(search, &operands);
    for (int i = 0; i < operands.result_count; i++)
        if (!search->lasts[operands.results[i] / 4])
            steering->steers[operands.results[i] / 4] = STEERS_NOT;
    if (insn_accesses(insn)) {
        mark(search, insn->op[ADDRESS_OPERAND], STEERS_DIRECTLY);
        mark(search, insn->guard, STEERS_DIRECTLY);
        search->changed |= results && space_bits(insn) & ~steering->spaces;
        steering->spaces |= results ? space_bits(insn) : 0;
    }
    Steers sources = sources_steer(search, insn, results);
    mark(search, insn->guard, sources);
    for (int i = 0; i < operands.source_count; i++)
        mark(search, operands.sources[i], sources);
    if (results && insn_accesses(insn))
        *ARENA_PUSH(&steering->arena, steering->loads, steering->load_count) = insn;
}

static void find_repeats(Search *search) {
    const SimProgram *program = search->program;
    int callees = program->insn_count;
    for (int i = program->basic_block_count - 1; i >= 0 && !program->basic_blocks[i].function->is_kernel; i--)
        callees = (int)program->basic_blocks[i].entry;
    for (int i = program->insn_count - 1, head = callees; i >= 0; i--) {
        const Insn *insn = &program->code[i];
        if (insn->role == ROLE_BRANCH && insn->jump <= 0 && i + insn->jump < head)
            head = i + (int)insn->jump;
        search->repeats[i] = i >= head;
    }
}

static bool may_leave(const Insn *insn) {
    return insn->role == ROLE_LEAVE || (insn->role == ROLE_CALL && insn->call->builtin != builtin_printf);
}

// Nothing steers a loop that has no way out, such as one that waits for an unsigned number to fall below 0. One that
// polls is another matter: it may serve the host for as long as the program runs.
static void drop_endless(Search *search) {
    const SimProgram *program = search->program;
    bool *ends = ARENA_NEW(&search->steering->arena, bool, program->insn_count + 1);
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = program->insn_count - 1; i >= 0; i--) {
            const Insn *insn = &program->code[i];
            bool jumps = insn->role == ROLE_BRANCH, falls = !jumps || insn->guard != ROW_TRUE;
            bool can =
                may_leave(insn) || insn->run == op_poll || (jumps && ends[i + insn->jump]) || (falls && ends[i + 1]);
            changed |= can != ends[i];
            ends[i] = can;
        }
    }
    for (int i = 0; i < program->insn_count; i++)
        search->repeats[i] &= ends[i];
}

void steering_find(const SimProgram *program, Steering *steering) {
    *steering = (Steering){0};
    Arena *arena = &steering->arena;
    steering->steers = ARENA_NEW(arena, uint8_t, program->row_bytes / 4);
    Search search = {program, steering, ARENA_NEW(arena, bool, program->insn_count),
                     ARENA_NEW(arena, bool, program->row_bytes / 4), true};
    SimFunction *const *first = program->functions, *const *end = first + program->module->ptx.function_count;
    search.lasts[ROW_CARRY / 4] = true;
    for (SimFunction *const *function = first; function < end; function++)
        for (int i = 0; *function && i < (*function)->register_count; i++)
            search.lasts[(*function)->registers[i].row / 4] = true;
    find_repeats(&search);
    drop_endless(&search);
    while (search.changed) {
        search.changed = false;
        steering->loads = NULL;
        steering->load_count = 0;
        for (int i = program->insn_count - 1; i >= 0; i--)
            if (search.repeats[i])
                follow(&search, &program->code[i]);
    }
    for (SimFunction *const *function = first; function < end; function++)
        for (int i = 0; *function && i < (*function)->register_count; i++)
            if (row_steers(steering, (*function)->registers[i].row))
                *ARENA_PUSH(arena, steering->registers, steering->register_count) = (*function)->registers[i];
}

void steering_free(Steering *steering) {
    arena_free(&steering->arena);
}
