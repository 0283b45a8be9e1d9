// How long each basic block takes a warp. The assembler starts every instruction as early as its operands allow, so
// loads that do not depend on each other wait together, in one round.
#include "profiler/costs.h"
#include "sim/opcodes.h"

#include <math.h>

// For which a thread has registers to spare: fewer if most loads need two more for an address of their own.
enum { LOADS_IN_FLIGHT = 16, ADDRESSED_IN_FLIGHT = 11 };

enum { MOST_OVERLAP = 4, MOST_FLIGHTS = 2 };
enum { LONGEST_UNROLLED = 40 };           // statements
static const double UNROLLED_SHARE = 0.6; // of a round that the next does not overlap

// A point in a basic block: after so many cycles and so many rounds of global loads.
typedef struct {
    uint32_t cycles, rounds;
} Moment;

typedef struct {
    int basic_block; // plus one: the last that wrote it
    Moment ready;
    SiteSketch *load; // the global load that did
    int addressed;    // plus one: the last basic block in which it was a global load's address
} Written;

typedef struct {
    int basic_block, loads, words, addresses; // the last three of global loads
    Moment last, fenced, global_stored, shared_stored;
    bool stores, reads;
} Schedule;

static Moment later(Moment a, Moment b) {
    return (Moment){a.cycles > b.cycles ? a.cycles : b.cycles, a.rounds > b.rounds ? a.rounds : b.rounds};
}

static bool is_global(const PtxStatement *statement) {
    const char *opcode = statement->opcode;
    return !strstr(opcode, ".shared") && !strstr(opcode, ".const") && !strstr(opcode, ".param");
}

// A load stays behind the stores that may be to its address.
static Moment place_access(Schedule *schedule, SiteSketch *site, Moment start) {
    const PtxStatement *statement = site->statement;
    bool global = is_global(statement), writes = site->stores;
    if (!global && !strstr(statement->opcode, ".shared"))
        return start;
    Moment *stored = global ? &schedule->global_stored : &schedule->shared_stored;
    if (!strstr(statement->opcode, ".nc") && !statement_is(statement, "tex tld4"))
        start = later(start, *stored);
    if (writes)
        *stored = start;
    schedule->stores |= writes;
    schedule->reads |= !writes;
    if (global && site->answers) {
        start = later(start, (Moment){0, (uint32_t)(schedule->loads++ / LOADS_IN_FLIGHT)});
        site->round = ++start.rounds;
        site->deferred = true;
        schedule->words += (statement_bytes(statement) + 3) / 4;
    }
    return start;
}

static void place(const Sketcher *sketcher, Schedule *schedule, Written *written, int index) {
    const PtxStatement *statement = &sketcher->function->statements[index];
    SiteSketch *site = sketcher->sites[index];
    Registers named = statement_registers(statement);
    Cost cost = cost_of(statement, sketcher->values, &sketcher->program->module->sim->facts);
    bool fences = opcode_has(statement, OPCODE_ORDERS);
    Moment start = fences ? schedule->last : schedule->fenced;
    for (int i = 0; i < named.source_count; i++) {
        const Written *source = &written[named.sources[i]];
        if (source->basic_block != schedule->basic_block + 1)
            continue;
        start = later(start, source->ready);
        if (source->load && !statement_is(statement, "mov"))
            source->load->deferred = false;
    }
    start = site && statement_address(statement) && !opcode_has(statement, OPCODE_MBARRIER)
                ? place_access(schedule, site, start)
                : start;
    const PtxOperand *address = site && site->round ? statement_address(statement) : NULL;
    if (address && address->kind == PTX_REG) {
        schedule->addresses += written[address->number].addressed != schedule->basic_block + 1;
        written[address->number].addressed = schedule->basic_block + 1;
    }
    Moment ready = {start.cycles + (uint32_t)(site && !site->answers ? 2 : cost.latency), start.rounds};
    for (int i = 0; i < named.result_count; i++)
        written[named.results[i]] = (Written){schedule->basic_block + 1, ready, site && site->round ? site : NULL, 0};
    schedule->last = later(schedule->last, ready);
    // An exact division or root branches off for its rare cases, and nothing is moved ahead of a branch.
    if (fences || (statement_is(statement, "div sqrt rcp") && strstr(statement->opcode, ".rn.")))
        schedule->fenced = ready;
    if (site && site->absent && !opcode_has(statement, OPCODE_MBARRIER))
        return;
    BasicBlockSketch *sketch = &sketcher->sketch->basic_blocks[schedule->basic_block];
    load_add(&sketch->load, &cost.load, 1);
    sketch->costs[index - sketcher->program->basic_blocks[schedule->basic_block].first] = cost;
}

// For vectors the assembler takes more registers instead of waiting more often.
static double flight_of(const Schedule *schedule) {
    double room = 2 * schedule->addresses > schedule->loads ? ADDRESSED_IN_FLIGHT : LOADS_IN_FLIGHT;
    double most = schedule->words <= 2 * schedule->loads ? MOST_FLIGHTS : 1;
    return fmin(most, fmax(1.0 / MOST_OVERLAP, schedule->words / room));
}

static void find_settling(const Sketcher *sketcher) {
    const PtxFunction *function = sketcher->function;
    bool *late = ARENA_NEW(sketcher->arena, bool, function->register_count);
    for (int i = 0; i < function->statement_count; i++) {
        if (!sketcher->sites[i] || !sketcher->sites[i]->deferred)
            continue;
        Registers named = statement_registers(&function->statements[i]);
        for (int k = 0; k < named.result_count; k++)
            late[named.results[k]] = true;
    }
    for (int number = sketcher->first; number < sketcher->end; number++) {
        const BasicBlock *basic_block = &sketcher->program->basic_blocks[number];
        for (int i = basic_block->first; i < basic_block->end; i++) {
            Registers named = statement_registers(&function->statements[i]);
            for (int k = 0; k < named.source_count; k++)
                sketcher->sketch->basic_blocks[number].settles |= late[named.sources[k]];
        }
    }
}

void sketch_schedule(const Sketcher *sketcher) {
    Written *written = ARENA_NEW(sketcher->arena, Written, sketcher->function->register_count);
    for (int number = sketcher->first; number < sketcher->end; number++) {
        const BasicBlock *basic_block = &sketcher->program->basic_blocks[number];
        BasicBlockSketch *sketch = &sketcher->sketch->basic_blocks[number];
        Schedule schedule = {.basic_block = number};
        for (int i = basic_block->first; i < basic_block->end; i++)
            place(sketcher, &schedule, written, i);
        bool unrolled = schedule.reads && !schedule.stores && !schedule.fenced.cycles && schedule.last.rounds <= 1 &&
                        basic_block->end - basic_block->first <= LONGEST_UNROLLED &&
                        sketch_loop_is_counted(sketcher, basic_block);
        sketch->flight = (uint8_t)(WHOLE_FLIGHT * (unrolled ? flight_of(&schedule) : 1));
        double chain = schedule.last.cycles * (unrolled ? UNROLLED_SHARE : 1);
        sketch->cycles = (uint32_t)fmax(chain, fmax(1.5 * sketch->load.issue, sketch->load.logic));
    }
    find_settling(sketcher);
}
