// How long each region takes a warp. The assembler starts every instruction as early as its operands allow, so loads
// that do not depend on each other wait together, in one round.
#include "profiler/costs.h"
#include "sim/opcodes.h"

#include <limits.h>
#include <math.h>

// Loads under way get the registers that the live values leave, less some for addresses and sums, and more of those in
// an unrolled loop. They never get more than half of all.
enum { WORKING_WORDS = 3, UNROLLING_WORDS = 5, LEAST_IN_FLIGHT = 7, MOST_UNROLLED_IN_FLIGHT = 13 };

enum { UNROLLED_ROUNDS = 4, MOST_FLIGHTS = 2 };
enum { LONGEST_UNROLLED = 35 }; // instructions
enum { BRANCH_CYCLES = 15 };
enum { MEETING_INSTRUCTIONS = 2 };            // bring lanes together again after a branch
static const double LONE_ISSUE_CYCLES = 1.45; // between two instructions of one warp, with nothing to wait for
static const double LONE_SHUFFLE_CYCLES = 6;  // more after a shuffle
static const double UNHIDDEN = 0.15; // of the shorter of a region's chain and its issue: a warp issues in order
enum { NO_BASE = -1, MANY_BASES = -2 };

// A point in a region: after so many cycles and so many rounds of global loads.
typedef struct {
    uint32_t cycles, rounds;
} Moment;

typedef struct {
    int region; // its head plus one: the last that wrote it
    Moment ready;
    SiteSketch *load; // the global load that did
} Written;

// The stores to global or to shared memory.
typedef struct {
    Moment last;
    int base; // the register of all their addresses
} Stored;

typedef struct {
    int head, end;   // basic blocks
    int words, room; // of global loads: all, and the most in one round
    int load_base;
    Moment last, fenced, predicate;
    uint32_t last_start;
    Stored global, shared;
    bool is_repeat; // a further round of an unrolled loop, of which only the time counts
    bool stays_rolled, has_aside;
} Schedule;

static Moment later(Moment a, Moment b) {
    return (Moment){a.cycles > b.cycles ? a.cycles : b.cycles, a.rounds > b.rounds ? a.rounds : b.rounds};
}

static bool is_global(const PtxStatement *statement) {
    const char *opcode = statement->opcode;
    return !strstr(opcode, ".shared") && !strstr(opcode, ".const") && !strstr(opcode, ".param");
}

static int common_base(int so_far, int base) {
    return so_far == NO_BASE || so_far == base ? base : MANY_BASES;
}

// A load stays behind the stores that may be to its address. Those at other offsets from the same register are not.
static Moment place_access(Schedule *schedule, SiteSketch *site, Moment start) {
    const PtxStatement *statement = site->statement;
    const PtxOperand *address = statement_address(statement);
    bool global = is_global(statement);
    if (!global && !strstr(statement->opcode, ".shared"))
        return start;
    Stored *stored = global ? &schedule->global : &schedule->shared;
    int base = address->kind == PTX_REG && !site->polls ? address->number : MANY_BASES;
    bool is_read_only = strstr(statement->opcode, ".nc") || statement_is(statement, "tex tld4");
    if (!is_read_only && common_base(stored->base, base) == MANY_BASES)
        start = later(start, stored->last);
    if (site->stores)
        *stored = (Stored){later(stored->last, start), common_base(stored->base, base)};
    if (global && site->answers && !schedule->is_repeat) {
        schedule->words += (statement_bytes(statement) + 3) / 4;
        start = later(start, (Moment){0, (uint32_t)((schedule->words - 1) / schedule->room)});
        site->round = ++start.rounds;
        site->deferred = true;
        schedule->load_base = is_read_only ? schedule->load_base : common_base(schedule->load_base, base);
    }
    return start;
}

static Moment operands_ready(const Schedule *schedule, const Written *written, const PtxStatement *statement) {
    Registers named = statement_registers(statement);
    Moment ready = {0};
    for (int i = 0; i < named.source_count; i++) {
        const Written *source = &written[named.sources[i]];
        if (source->region != schedule->head + 1)
            continue;
        ready = later(ready, source->ready);
        if (source->load && !statement_is(statement, "mov"))
            source->load->deferred = false;
    }
    return ready;
}

// An exact division or root branches off for its rare cases, and nothing is moved ahead of a branch.
static bool hides_branch(const PtxStatement *statement) {
    return statement_is(statement, "div.rn sqrt.rn rcp.rn rsqrt.approx.f64");
}

static Cost place(const Sketcher *sketcher, Schedule *schedule, Written *written, int index, bool is_predicated) {
    const PtxStatement *statement = &sketcher->function->statements[index];
    SiteSketch *site = sketcher->sites[index];
    Registers named = statement_registers(statement);
    Cost cost = cost_of(statement, sketcher->values, &sketcher->program->module->sim->facts);
    bool fences = opcode_has(statement, OPCODE_ORDERS), at_mbarrier = opcode_has(statement, OPCODE_MBARRIER);
    Moment start = later(fences ? schedule->last : schedule->fenced, operands_ready(schedule, written, statement));
    start = is_predicated ? later(start, schedule->predicate) : start;
    start = site && statement_address(statement) && !at_mbarrier ? place_access(schedule, site, start) : start;
    Moment ready = {start.cycles + (uint32_t)(site && !site->answers ? 2 : cost.latency), start.rounds};
    if (hides_branch(statement) && ready.cycles < schedule->last_start + BRANCH_CYCLES)
        ready.cycles = schedule->last_start + BRANCH_CYCLES;
    for (int i = 0; i < named.result_count; i++)
        written[named.results[i]] = (Written){schedule->head + 1, ready, site && site->round ? site : NULL};
    schedule->last = later(schedule->last, ready);
    schedule->last_start = start.cycles > schedule->last_start ? start.cycles : schedule->last_start;
    schedule->fenced = fences || hides_branch(statement) ? ready : schedule->fenced;
    schedule->stays_rolled |=
        statement->keeps_loop || hides_branch(statement) || statement_is(statement, "shfl vote match redux call");
    return site && site->absent && !at_mbarrier ? (Cost){0} : cost;
}

// Code aside has its own time, which adds to the region's. Its results are not there before its branch is decided.
static void pass_over(const Sketcher *sketcher, Schedule *schedule, Written *written, const BasicBlock *aside) {
    for (int i = aside->first; i < aside->end; i++) {
        Registers named = statement_registers(&sketcher->function->statements[i]);
        for (int k = 0; k < named.result_count; k++) {
            Written *result = &written[named.results[k]];
            Moment before = result->region == schedule->head + 1 ? result->ready : (Moment){0};
            *result = (Written){schedule->head + 1, later(before, schedule->predicate), NULL};
        }
    }
    schedule->stays_rolled = schedule->has_aside = true;
}

// All but a branch at the region's end.
static void place_region(const Sketcher *sketcher, Schedule *schedule, Written *written) {
    BasicBlockSketch *sketches = sketcher->sketch->basic_blocks;
    for (int number = schedule->head; number < schedule->end; number++) {
        const BasicBlock *basic_block = &sketcher->program->basic_blocks[number];
        bool is_predicated = sketches[number].place == REGION_PREDICATED;
        if (sketches[number].is_aside != sketches[schedule->head].is_aside) {
            pass_over(sketcher, schedule, written, basic_block);
            continue;
        }
        for (int i = basic_block->first; i < basic_block->end; i++) {
            const PtxStatement *statement = &sketcher->function->statements[i];
            if (statement_is(statement, "bra")) {
                Moment ready = operands_ready(schedule, written, statement);
                schedule->predicate = is_predicated ? later(schedule->predicate, ready) : ready;
                continue;
            }
            Cost cost = place(sketcher, schedule, written, i, is_predicated);
            if (schedule->is_repeat)
                continue;
            load_add(&sketches[schedule->head].load, &cost.load, 1);
            sketches[schedule->head].barrier_cycles += statement_is(statement, "bar barrier") ? cost.load.l1 : 0;
            sketches[number].costs[i - basic_block->first] = cost;
        }
    }
}

static double flight_of(const Schedule *schedule, int free_words) {
    double room = fmin(MOST_UNROLLED_IN_FLIGHT, fmax(LEAST_IN_FLIGHT, free_words - UNROLLING_WORDS));
    bool behind_stores = schedule->global.base != NO_BASE && schedule->load_base != NO_BASE &&
                         common_base(schedule->global.base, schedule->load_base) == MANY_BASES;
    if (behind_stores || schedule->fenced.cycles || schedule->last.rounds > 1)
        return 1;
    return fmin(MOST_FLIGHTS, fmax(1.0 / UNROLLED_ROUNDS, schedule->words / room));
}

static double busiest_unit(const Sketcher *sketcher, const BasicBlockSketch *sketch) {
    const UnitLoad *load = &sketch->load;
    double issue = LONE_ISSUE_CYCLES * load->issue + LONE_SHUFFLE_CYCLES * (load->l1 - sketch->barrier_cycles);
    const DeviceSpeeds *speeds = &sketcher->program->module->sim->facts.speeds;
    double lanes = fmax(load->fp32 / speeds->fp32_lanes, load->fp64 / speeds->fp64_lanes) * QUARTERS * WARP_SIZE;
    return fmax(fmax(issue, lanes), fmax(load->logic, load->special));
}

static Schedule schedule_of(const Sketcher *sketcher, Written *written, int head, int end, int room) {
    BasicBlockSketch *sketch = &sketcher->sketch->basic_blocks[head];
    Schedule schedule = {
        .head = head, .end = end, .room = room, .load_base = NO_BASE, .global.base = NO_BASE, .shared.base = NO_BASE};
    sketch->load = (UnitLoad){0};
    sketch->barrier_cycles = 0;
    place_region(sketcher, &schedule, written);
    return schedule;
}

// The loads of an unrolled loop share flights with those of its other rounds, so they are not divided here.
static void schedule_region(const Sketcher *sketcher, Written *written, int head, int end, int live_words) {
    BasicBlockSketch *sketch = &sketcher->sketch->basic_blocks[head];
    const BasicBlock *last = &sketcher->program->basic_blocks[end - 1];
    BasicBlock whole = *last;
    whole.first = sketcher->program->basic_blocks[head].first;
    bool is_counted = sketch_loop_is_counted(sketcher, &whole);
    double registers = fmax(sketcher->sketch->registers, USUAL_REGISTERS);
    int free_words = (int)registers - WORKING_WORDS - live_words;
    int room = (int)fmin(registers / 2, fmax(LEAST_IN_FLIGHT, free_words));
    Schedule schedule = schedule_of(sketcher, written, head, end, is_counted ? INT_MAX : room);
    bool unrolled = is_counted && !schedule.stays_rolled && sketch->load.issue <= LONGEST_UNROLLED;
    if (is_counted && !unrolled && schedule.words > room) {
        memset(written, 0, (size_t)sketcher->function->register_count * sizeof *written);
        schedule = schedule_of(sketcher, written, head, end, room);
    }
    sketch->flight = (uint8_t)(WHOLE_FLIGHT * (unrolled ? flight_of(&schedule, free_words) : 1));
    int rounds = unrolled ? UNROLLED_ROUNDS : 1;
    schedule.is_repeat = true;
    for (int i = 1; i < rounds; i++)
        place_region(sketcher, &schedule, written);
    double chain = schedule.last.cycles;
    const PtxStatement *branch = last->first < last->end ? &sketcher->function->statements[last->end - 1] : NULL;
    if (branch && statement_is(branch, "bra")) {
        Cost cost = cost_of(branch, sketcher->values, &sketcher->program->module->sim->facts);
        sketcher->sketch->basic_blocks[end - 1].costs[last->end - 1 - last->first] = cost;
        load_add(&sketch->load, &cost.load, 1.0 / rounds);
        bool may_part = branch->guard && last->taken >= end && sketcher->values[branch->guard->number].varies;
        sketch->load.issue += may_part ? MEETING_INSTRUCTIONS : 0;
        chain = fmax(chain, fmax(schedule.last_start, schedule.predicate.cycles) + cost.latency);
    }
    sketch->load.issue += schedule.has_aside ? 1 + MEETING_INSTRUCTIONS : 0;
    chain = chain / rounds + (schedule.has_aside ? BRANCH_CYCLES : 0);
    double busiest = busiest_unit(sketcher, sketch);
    sketch->cycles = (uint32_t)(fmax(chain, busiest) + UNHIDDEN * fmin(chain, busiest));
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
    int heads[2] = {0}; // the second is of a region aside
    for (int number = sketcher->first; number < sketcher->end; number++) {
        const BasicBlock *basic_block = &sketcher->program->basic_blocks[number];
        const BasicBlockSketch *sketch = &sketcher->sketch->basic_blocks[number];
        int head = heads[sketch->is_aside] = sketch->place == REGION_HEAD ? number : heads[sketch->is_aside];
        for (int i = basic_block->first; i < basic_block->end; i++) {
            Registers named = statement_registers(&function->statements[i]);
            for (int k = 0; k < named.source_count; k++)
                sketcher->sketch->basic_blocks[head].settles |= late[named.sources[k]];
        }
    }
}

static int region_end(const Sketcher *sketcher, int head) {
    const BasicBlockSketch *sketches = sketcher->sketch->basic_blocks;
    int end = head + 1;
    while (end < sketcher->end &&
           (sketches[end].is_aside == sketches[head].is_aside ? sketches[end].place != REGION_HEAD
                                                              : sketches[end].is_aside))
        end++;
    return end;
}

void sketch_schedule(const Sketcher *sketcher) {
    Written *written = ARENA_NEW(sketcher->arena, Written, sketcher->function->register_count);
    const int *live_words = sketch_live_words(sketcher);
    for (int head = sketcher->first; head < sketcher->end; head++)
        if (sketcher->sketch->basic_blocks[head].place == REGION_HEAD)
            schedule_region(sketcher, written, head, region_end(sketcher, head), live_words[head - sketcher->first]);
    find_settling(sketcher);
}
