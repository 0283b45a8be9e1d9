#include "observe/sites.h"

#include "observe/dataflow.h"
#include "sim/atomic.h"
#include "sim/opcodes.h"
#include "sim/operands.h"

// Where a register's value ends up.
enum { TO_BRANCH = 1, TO_MEMORY = 2, TO_COMPARE_AND_SWAP = 4, TO_ARITHMETIC = 8, TO_COMPARISON = 16 };

typedef struct {
    const PtxFunction *function;
    uint8_t *of; // by register
    bool changed, has_waiting_loop;
} Destinations;

static bool is_atomic(const PtxStatement *statement) {
    return statement_is(statement, "atom red");
}

static bool is_volatile(const PtxStatement *statement) {
    const char *opcode = statement->opcode;
    return statement_is(statement, "ld st") &&
           (strstr(opcode, ".volatile") || strstr(opcode, ".cg") || strstr(opcode, ".cv"));
}

static uint8_t destination_of(const Destinations *destinations, const PtxOperand *operand) {
    uint8_t destination = operand->kind == PTX_REG ? destinations->of[operand->number] : 0;
    for (int i = 0; i < operand->item_count; i++)
        destination |= destination_of(destinations, &operand->items[i]);
    return destination;
}

static void add_destination(Destinations *destinations, const PtxOperand *operand, uint8_t destination) {
    if (operand->kind == PTX_REG && (destinations->of[operand->number] & destination) != destination) {
        destinations->of[operand->number] |= destination;
        destinations->changed = true;
    }
    for (int i = 0; i < operand->item_count; i++)
        add_destination(destinations, &operand->items[i], destination);
}

static void follow_backwards(Destinations *destinations, const PtxStatement *statement) {
    if (statement->guard)
        add_destination(destinations, statement->guard, TO_BRANCH | TO_ARITHMETIC);
    if (!statement->operand_count)
        return;
    bool has_result = !statement->operands[0].bracketed, stores = !has_result || is_atomic(statement);
    uint8_t destination = stores ? TO_MEMORY : destination_of(destinations, &statement->operands[0]);
    if (!statement_is(statement, "mov st"))
        destination |= TO_ARITHMETIC;
    if (statement_is(statement, "setp"))
        destination |= TO_COMPARISON;
    for (int i = has_result; i < statement->operand_count; i++)
        add_destination(destinations, &statement->operands[i], destination);
    if (strstr(statement->opcode, ".cas") && statement->operand_count > 2)
        add_destination(destinations, &statement->operands[2], TO_COMPARE_AND_SWAP);
}

static Destinations destinations_of(Arena *arena, const PtxFunction *function) {
    Destinations destinations = {function, ARENA_NEW(arena, uint8_t, function->register_count), true, false};
    while (destinations.changed) {
        destinations.changed = false;
        for (int i = function->statement_count - 1; i >= 0; i--)
            follow_backwards(&destinations, &function->statements[i]);
    }
    // Going backwards, a statement is in a loop while a branch that has been passed leads to it or before it.
    for (int i = function->statement_count - 1, top = function->statement_count; i >= 0; i--) {
        const PtxStatement *statement = &function->statements[i];
        const PtxOperand *first = statement->operand_count ? statement->operands : NULL;
        if (first && first->kind == PTX_LABEL && first->number < top)
            top = first->number;
        destinations.has_waiting_loop |= first && top <= i && statement_is(statement, "ld") && is_volatile(statement) &&
                                         destination_of(&destinations, first) & TO_BRANCH;
    }
    return destinations;
}

// An addition whose result is dropped settles nothing: two threads that both pass the look both add.
static bool settles(const Destinations *destinations, const PtxStatement *atomic) {
    return (statement_is(atomic, "atom") && destination_of(destinations, atomic->operands)) ||
           !(strstr(atomic->opcode, ".add") || strstr(atomic->opcode, ".inc") || strstr(atomic->opcode, ".dec"));
}

static bool atomic_follows(const Destinations *destinations, const PtxStatement *load) {
    const PtxStatement *end = destinations->function->statements + destinations->function->statement_count;
    for (const PtxStatement *later = load + 1; later < end; later++)
        if (later->operand_count > 1 && is_atomic(later) && settles(destinations, later) &&
            have_same_address(destinations->function, later, load))
            return true;
    return false;
}

static bool polls(const Destinations *destinations, const PtxStatement *load, uint8_t destination) {
    bool only_steers = !(destination & TO_MEMORY);
    if (destination & TO_COMPARE_AND_SWAP)
        return true;
    // The compiler copies a waiting loop's first round out of the loop.
    if (is_volatile(load))
        return only_steers || (destination & TO_BRANCH && destinations->has_waiting_loop);
    return only_steers && atomic_follows(destinations, load);
}

static bool keeps_value(const PtxStatement *statement) {
    if (!statement_is(statement, "atom") || statement->operand_count < 3)
        return false;
    const char *opcode = statement->opcode;
    const PtxOperand *operand = &statement->operands[2];
    if (strstr(opcode, ".cas"))
        return statement->operand_count > 3 && operands_equal(operand, operand + 1);
    if (operand->kind != PTX_INTEGER)
        return false;
    if (strstr(opcode, ".and"))
        return operand->value == -1 || (text_ends(opcode, "32") && operand->value == UINT32_MAX);
    return !operand->value &&
           (strstr(opcode, ".add") || strstr(opcode, ".or") || strstr(opcode, ".xor") || strstr(opcode, ".max.u"));
}

static Site site_of(const Destinations *destinations, const Insn *insn) {
    const PtxStatement *statement = insn->source;
    const char *opcode = statement->opcode;
    if (opcode_has(statement, OPCODE_MBARRIER) || (insn->role == ROLE_ATOMIC && insn->mode == ATOMIC_ARRIVE))
        return (Site){.insn = insn,
                      .use = insn->role == ROLE_LOAD    ? USE_POLL
                             : insn->role == ROLE_STORE ? USE_WRITE
                                                        : USE_ATOMIC};
    if (insn->async)
        return (Site){.insn = insn, .use = insn->role == ROLE_LOAD ? USE_READ : USE_WRITE};
    Site site = {.insn = insn,
                 .is_volatile = is_volatile(statement),
                 .releases = strstr(opcode, ".release") || strstr(opcode, ".acq_rel"),
                 .acquires = strstr(opcode, ".acquire") || strstr(opcode, ".acq_rel"),
                 .is_read_only = strstr(opcode, ".nc") != NULL,
                 .keeps_value = keeps_value(statement),
                 .within_block = strstr(opcode, ".cta") != NULL};
    bool ordered = site.releases || strstr(opcode, ".relaxed") || strstr(opcode, ".acquire");
    const PtxOperand *result = &statement->operands[0];
    uint8_t destination = result->bracketed ? 0 : destination_of(destinations, result);
    site.steers = destination & (TO_BRANCH | TO_COMPARISON);
    site.computed_with = !result->item_count && destination & TO_ARITHMETIC;
    site.is_strong = ordered || site.is_volatile;
    if (insn->role == ROLE_STORE) {
        site.use = ordered ? USE_ATOMIC : site.is_volatile ? USE_FLAG : USE_WRITE;
    } else if (insn->role == ROLE_ATOMIC) {
        site.use = USE_ATOMIC;
        site.only_counts =
            !site.keeps_value && (insn->mode == ATOMIC_ADD || insn->mode == ATOMIC_INC || insn->mode == ATOMIC_DEC);
        site.is_on_part = insn->width == 4 && ptx_type_kind(insn->type) != 'f' &&
                          atomic_is_on_part(destinations->function, statement);
    } else {
        site.use = ordered || polls(destinations, statement, destination) ? USE_POLL : USE_READ;
        site.only_steers = site.steers && !(destination & TO_MEMORY);
        site.keeps_other_bits = load_keeps_other_bits(destinations->function, statement);
        site.span = load_span(destinations->function, insn);
    }
    for (int i = 0; i < result->item_count && i < insn->count; i++)
        site.computed_with |= (uint8_t)((destination_of(destinations, &result->items[i]) & TO_ARITHMETIC ? 1 : 0) << i);
    return site;
}

static Site *find_sites(SimProgram *program) {
    Site *sites = ARENA_NEW(&program->arena, Site, program->site_count + 1);
    Arena arena = {0};
    Destinations destinations = {0};
    for (int number = 0; number < program->basic_block_count; number++) {
        const BasicBlock *basic_block = &program->basic_blocks[number];
        uint32_t end = number + 1 < program->basic_block_count ? basic_block[1].entry : (uint32_t)program->insn_count;
        if (!destinations.of || destinations.function != basic_block->function)
            destinations = destinations_of(&arena, basic_block->function);
        for (const Insn *insn = program->code + basic_block->entry; insn < program->code + end; insn++)
            if (insn_accesses(insn))
                sites[insn->site] = site_of(&destinations, insn);
    }
    arena_free(&arena);
    return sites;
}

const Site *sites_of(const SimProgram *program) {
    SimModule *module = program->module;
    pthread_mutex_lock(&module->lock);
    SimProgram *own = module->programs[program->kernel->ptx->index];
    own->sites = own->sites ? own->sites : find_sites(own);
    pthread_mutex_unlock(&module->lock);
    return own->sites;
}

const PtxFunction *function_of(const SimProgram *program, const Insn *insn) {
    int low = 0;
    for (int high = program->basic_block_count; high - low > 1;) {
        int middle = (low + high) / 2;
        *(program->code + program->basic_blocks[middle].entry <= insn ? &low : &high) = middle;
    }
    return program->basic_blocks[low].function;
}
