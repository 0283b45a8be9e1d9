// Loops that wait: for a lock, a flag, a compare-and-swap that succeeds, or the clock. How often they go round depends
// on the host's scheduling, so only their first round counts.
#include "profiler/sketch.h"

typedef struct {
    const Sketcher *sketcher;
    int head, tail; // basic blocks
    bool *marked;   // by register
} Loop;

#define EACH_STATEMENT(index, loop)                                                                                    \
    for (const BasicBlock *part = (loop)->sketcher->program->basic_blocks + (loop)->head;                              \
         part <= (loop)->sketcher->program->basic_blocks + (loop)->tail; part++)                                       \
        for (int index = part->first; (index) < part->end; (index)++) // NOLINT(bugprone-macro-parentheses)

static bool reads_clock(const PtxStatement *statement) {
    const PtxOperand *from = statement->operand_count == 2 ? &statement->operands[1] : NULL;
    return from && from->kind == PTX_NAME &&
           (text_starts(from->name, "%clock") || text_starts(from->name, "%globaltimer"));
}

static bool defined_within(const Loop *loop, const PtxOperand *address, bool converted) {
    if (address->kind != PTX_REG)
        return false;
    EACH_STATEMENT(i, loop) {
        const PtxStatement *statement = &loop->sketcher->function->statements[i];
        Registers named = statement_registers(statement);
        // The address of a variable is often taken anew in each round.
        if (named.result_count && named.results[0] == address->number && named.source_count)
            return converted || !statement_is(statement, "cvta") || defined_within(loop, &statement->operands[1], true);
    }
    return false;
}

// An atomic that adds something hands out work, and does not wait.
static bool asks_again(const Loop *loop, const SiteSketch *site) {
    if (!site || !site->polls || !site->answers)
        return false;
    const PtxStatement *statement = site->statement;
    int64_t number = 1;
    bool changes =
        statement_is(statement, "atom") && !strstr(statement->opcode, ".cas") && !strstr(statement->opcode, ".exch") &&
        !(values_constant(loop->sketcher->values, &statement->operands[statement->operand_count - 1], &number) &&
          !number);
    return !changes && !defined_within(loop, statement_address(statement), false);
}

// Does a branch of the loop depend on this statement's result?
static bool decides(const Loop *loop, const PtxStatement *origin) {
    const PtxFunction *function = loop->sketcher->function;
    memset(loop->marked, 0, (size_t)function->register_count);
    for (int pass = 0; pass < 2; pass++) {
        EACH_STATEMENT(i, loop) {
            Registers named = statement_registers(&function->statements[i]);
            bool follows = &function->statements[i] == origin;
            for (int k = 0; k < named.source_count; k++)
                follows |= loop->marked[named.sources[k]];
            if (follows && statement_is(&function->statements[i], "bra"))
                return true;
            for (int k = 0; k < named.result_count; k++)
                loop->marked[named.results[k]] |= follows;
        }
    }
    return false;
}

static Serialisation serialisation_of(const Sketcher *sketcher, const PtxStatement *statement) {
    if (strstr(statement->opcode, ".cas") && statement->operand_count == 4)
        return values_constant(sketcher->values, &statement->operands[2], &(int64_t){0}) ? SERIALISED_BY_LOCK
                                                                                         : SERIALISED_BY_RETRY;
    return strstr(statement->opcode, ".exch") ? SERIALISED_BY_LOCK : NOT_SERIALISED;
}

// A loop that also reads other memory on every round, meets at a barrier or starts a copy or a product, does work.
static bool works(const Loop *loop) {
    const Sketcher *sketcher = loop->sketcher;
    EACH_STATEMENT(i, loop) {
        const SiteSketch *site = sketcher->sites[i];
        bool always = part == sketcher->program->basic_blocks + loop->head;
        if (statement_is(&sketcher->function->statements[i],
                         "bar.sync bar.red barrier mbarrier.arrive cp.async mma wmma wgmma") ||
            (always && site && !site->absent && !site->polls))
            return true;
    }
    return false;
}

static void examine(const Loop *loop) {
    const Sketcher *sketcher = loop->sketcher;
    bool polls = false, clocked = false;
    if (works(loop))
        return;
    EACH_STATEMENT(i, loop) {
        const PtxStatement *statement = &sketcher->function->statements[i];
        if (sketcher->sketch->basic_blocks[part - sketcher->program->basic_blocks].waits)
            continue; // an inner loop's
        if (asks_again(loop, sketcher->sites[i]) && decides(loop, statement)) {
            sketcher->sites[i]->serialisation = (uint8_t)serialisation_of(sketcher, statement);
            polls = true;
        }
        clocked |= reads_clock(statement) && decides(loop, statement);
    }
    if (!polls && !clocked)
        return;
    sketcher->sketch->follows_clock |= !polls;
    sketcher->sketch->basic_blocks[loop->head].wait_head = true;
    for (int i = loop->head; i <= loop->tail; i++)
        sketcher->sketch->basic_blocks[i].waits = true;
    EACH_STATEMENT(i, loop) {
        const SiteSketch *site = sketcher->sites[i];
        if (site && !site->absent && !site->answers && part != sketcher->program->basic_blocks + loop->head)
            sketcher->sketch->basic_blocks[part - sketcher->program->basic_blocks].wait_work = true;
    }
}

// A loop's basic blocks stand together, and an inner loop ends first.
void sketch_find_waits(const Sketcher *sketcher) {
    bool *marked = ARENA_NEW(sketcher->arena, bool, sketcher->function->register_count), candidates = false,
         sleeps = false;
    for (int i = 0; i < sketcher->function->statement_count; i++) {
        candidates |=
            (sketcher->sites[i] && sketcher->sites[i]->polls) || reads_clock(&sketcher->function->statements[i]);
        sleeps |= statement_is(&sketcher->function->statements[i], "nanosleep");
    }
    sketcher->sketch->follows_clock |= sleeps && !candidates;
    for (int tail = sketcher->first; candidates && tail < sketcher->end; tail++) {
        const BasicBlock *basic_block = &sketcher->program->basic_blocks[tail];
        int head = basic_block->taken >= 0 && basic_block->taken <= tail ? basic_block->taken : basic_block->next;
        if (head >= 0 && head <= tail)
            examine(&(Loop){sketcher, head, tail, marked});
    }
}
