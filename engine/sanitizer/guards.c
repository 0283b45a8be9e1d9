#include "sanitizer/guards.h"

#include "observe/dataflow.h"
#include "ptx/flow.h"

enum { REACH = 32, MOST_KEYS = 16, MOST_STEPS = 8 }; // statements, registers, definitions

// The test that a load's value goes into, and the branch that this decides.
typedef struct {
    const SimProgram *program;
    const PtxFunction *function;
    const PtxStatement *load, *test;
    const PtxOperand *compared; // with the value
    const BasicBlock *branching;
    int keys[MOST_KEYS], key_count; // registers that are equal in all threads which load from one address
    Arena arena;
} Guard;

static bool reads(const PtxStatement *user, int number) {
    for (int i = 1; i < user->operand_count; i++)
        if (operand_names(&user->operands[i], number))
            return true;
    return user->guard && operand_names(user->guard, number);
}

static const BasicBlock *block_of(const Guard *guard, const PtxStatement *statement) {
    const SimProgram *program = guard->program;
    long index = statement - guard->function->statements;
    for (const BasicBlock *block = program->basic_blocks; block < program->basic_blocks + program->basic_block_count;
         block++)
        if (block->function == guard->function && index >= block->first && index < block->end)
            return block;
    return NULL;
}

static Guard guard_of(const SimProgram *program, const Site *load) {
    Guard guard = {.program = program, .function = function_of(program, load->insn), .load = load->insn->source};
    const PtxStatement *end = guard.function->statements + guard.function->statement_count;
    int number = guard.load->operands->kind == PTX_REG ? guard.load->operands->number : -1;
    for (const PtxStatement *user = guard.load + 1; user < end && user - guard.load < REACH && !guard.branching;
         user++) {
        if (!reads(user, number))
            continue;
        if (statement_is(user, "setp") && !guard.test && user->operand_count > 2) {
            guard.test = user;
            guard.compared = &user->operands[1 + operand_names(&user->operands[1], number)];
        }
        if (statement_is(user, "bra"))
            guard.branching = block_of(&guard, user);
        else
            number = user->operands->kind == PTX_REG ? user->operands->number : -1;
    }
    return guard;
}

static void reach(const Guard *guard, int number, bool *reached) {
    for (; number != FLOW_NONE && !reached[number] && &guard->program->basic_blocks[number] != guard->branching;
         number = guard->program->basic_blocks[number].next) {
        reached[number] = true;
        reach(guard, guard->program->basic_blocks[number].taken, reached);
    }
}

// The accesses and calls that only one way of the branch leads to, up to a NULL.
static const Insn **guarded_by(Guard *guard) {
    const SimProgram *program = guard->program;
    bool *taken = ARENA_NEW(&guard->arena, bool, program->basic_block_count),
         *next = ARENA_NEW(&guard->arena, bool, program->basic_block_count);
    const Insn **guarded = ARENA_NEW(&guard->arena, const Insn *, program->insn_count + 1), **end = guarded;
    if (guard->branching) {
        reach(guard, guard->branching->taken, taken);
        reach(guard, guard->branching->next, next);
    }
    for (int i = 0; i < program->basic_block_count; i++) {
        uint32_t last =
            i + 1 < program->basic_block_count ? program->basic_blocks[i + 1].entry : (uint32_t)program->insn_count;
        for (const Insn *insn = program->code + program->basic_blocks[i].entry;
             taken[i] != next[i] && insn < program->code + last; insn++)
            if (insn->role == ROLE_ATOMIC || insn->role == ROLE_CALL ||
                (insn->role == ROLE_STORE && insn->space != PTX_LOCAL))
                *end++ = insn;
    }
    return guarded;
}

static bool is_key(const Guard *guard, int number) {
    for (int i = 0; i < guard->key_count; i++)
        if (guard->keys[i] == number)
            return true;
    return false;
}

// Is it the same in all threads that load from one address?
static bool is_common(const Guard *guard, const PtxStatement *user, const PtxOperand *operand, int steps) {
    if (operand->kind == PTX_NAME)
        return text_starts(operand->name, "%n");
    if (operand->kind != PTX_REG || is_key(guard, operand->number))
        return operand->kind != PTX_LIST;
    const PtxStatement *definition = steps ? definition_of(guard->function, user, operand) : NULL;
    bool common = definition && !statement_is(definition, "atom shfl vote activemask");
    for (int i = 1; common && i < definition->operand_count; i++)
        common = is_common(guard, definition, &definition->operands[i], steps - 1);
    return common;
}

// From the address back to the index, for as long as each step can be undone.
static void find_keys(Guard *guard) {
    const PtxStatement *user = guard->load;
    for (const PtxOperand *key = address_of(user); key && key->kind == PTX_REG && guard->key_count < MOST_KEYS;) {
        int number = key->number, varying = 0;
        user = definition_of(guard->function, user, key);
        for (int i = 1; user && statement_is(user, "add sub mul mad shl cvt cvta mov") && i < user->operand_count;
             i++) {
            if (is_common(guard, user, &user->operands[i], MOST_STEPS))
                continue;
            key = &user->operands[i];
            varying++;
        }
        guard->keys[guard->key_count++] = number;
        key = varying == 1 ? key : NULL;
    }
}

static const PtxOperand *stored_by(const PtxStatement *store) {
    return &store->operands[store->operand_count - 1];
}

// The store to the guard's own word, if the guard spares nothing but stores that all its threads would make alike.
static const PtxStatement *same_store_of(Guard *guard) {
    const PtxStatement *own = NULL;
    find_keys(guard);
    for (const Insn **insn = guarded_by(guard); *insn; insn++) {
        const PtxStatement *store = (*insn)->source;
        if ((*insn)->role != ROLE_STORE || !is_common(guard, store, address_of(store), MOST_STEPS) ||
            !is_common(guard, store, stored_by(store), MOST_STEPS))
            return NULL;
        own = have_same_address(guard->function, guard->load, store) ? store : own;
    }
    return own;
}

static bool have_same_value(const Guard *guard, const PtxOperand *compared, const PtxStatement *store) {
    const PtxStatement *copy = definition_of(guard->function, store, stored_by(store));
    return operands_equal(compared, copy && statement_is(copy, "mov") ? stored_by(copy) : stored_by(store));
}

static bool tests_equality(const Guard *guard) {
    return guard->test && statement_is(guard->test, "setp.eq setp.ne");
}

// Another load's guard may make the store. This load then tests for a third value, so that it decides alike before the
// store and after it: `level[v] == depth`, while others change -1 to depth + 1.
static bool is_harmless_store(Guard *own, const Site *writer) {
    const SimProgram *program = own->program;
    const Site *sites = sites_of(program);
    const PtxStatement *store = same_store_of(own);
    if (store)
        return store->line == writer->insn->source->line;
    bool harmless = false;
    for (const Site *site = sites; tests_equality(own) && !harmless && site < sites + program->site_count; site++) {
        if (!site->only_steers || site->insn->source == own->load)
            continue;
        Guard other = guard_of(program, site);
        store = other.function == own->function && tests_equality(&other) ? same_store_of(&other) : NULL;
        harmless = store && store == writer->insn->source && !operands_equal(own->compared, other.compared) &&
                   !have_same_value(own, own->compared, store);
        arena_free(&other.arena);
    }
    return harmless;
}

static GuardKind kind_before_atomic(Guard *guard, const Site *atomic) {
    const Insn **first = guarded_by(guard);
    if (!*first || (*first)->role != ROLE_ATOMIC || (*first)->source->line != atomic->insn->source->line)
        return GUARD_NONE;
    return atomic->only_counts && !atomic->computed_with && !atomic->steers ? GUARD_OF_UPDATE : GUARD_HARMLESS;
}

GuardKind guard_kind(const SimProgram *program, const Site *load, const Site *writer) {
    if (!load->only_steers)
        return GUARD_NONE;
    Guard guard = guard_of(program, load);
    GuardKind kind = writer->insn->role == ROLE_ATOMIC   ? kind_before_atomic(&guard, writer)
                     : is_harmless_store(&guard, writer) ? GUARD_HARMLESS
                                                         : GUARD_NONE;
    arena_free(&guard.arena);
    return kind;
}
