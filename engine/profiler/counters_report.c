// A grid's counters: in all, by source line, and by opcode.
#include "device/occupancy.h"
#include "profiler/costs.h"
#include "profiler/counters.h"
#include "sim/opcodes.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const PtxStatement *statement;
    Counters counters;
    double demands[DEMAND_COUNT]; // each in a unit of its own
} Row;

typedef struct {
    Arena arena;
    Row *rows; // one for each statement that ran, and one more for each access
    int count;
    Amount *opcodes;
    size_t opcode_count;
    Pool *pool;
    LaunchWork *work;
    const TimeParts *parts;
    double wait_cycles; // for memory, by the average load from global memory
} Rows;

// PTX spells a call through a register like any other, but a lesson must be able to tell them apart.
static const char *counted_opcode(const PtxStatement *statement) {
    for (int i = 0; i < statement->operand_count && statement_is(statement, "call"); i++)
        if (statement->operands[i].kind == PTX_REG)
            return "call.indirect";
    return statement->opcode;
}

static void count_opcode(Rows *rows, const char *opcode, uint64_t runs) {
    size_t place = 0;
    while (place < rows->opcode_count && !text_is(rows->opcodes[place].name, opcode))
        place++;
    if (place == rows->opcode_count)
        ARENA_PUSH(&rows->arena, rows->opcodes, rows->opcode_count)->name = pool_text(rows->pool, opcode);
    rows->opcodes[place].value += (double)runs;
}

static void add_basic_block(Rows *rows, const BasicBlock *basic_block, const Cost *costs,
                            const BasicBlockCounts *counts) {
    for (int i = basic_block->first; counts->runs && i < basic_block->end; i++) {
        const PtxStatement *statement = &basic_block->function->statements[i];
        bool branches = statement->guard && statement_is(statement, "bra");
        bool barrier =
            statement_is(statement, "bar barrier") && !statement_is(statement, "bar.warp barrier.cluster.arrive");
        bool multiplies = opcode_has(statement, OPCODE_MULTIPLIES);
        Counters counters = {
            .warp_instructions = counts->runs,
            .active_lanes = counts->lanes,
            .branches = branches ? counts->runs : 0,
            .divergent_branches = branches ? counts->diverged : 0,
            .barriers = barrier ? counts->runs : 0,
            .shuffles = statement_is(statement, "shfl") ? counts->runs : 0,
            .votes = statement_is(statement, "vote match") ? counts->runs : 0,
            .fences =
                statement_is(statement, "membar fence") && opcode_has(statement, OPCODE_ORDERS) ? counts->lanes : 0,
            .matrix_instructions = multiplies ? counts->runs : 0,
        };
        const Cost *cost = &costs[i - basic_block->first];
        double runs = (double)counts->runs;
        *ARENA_PUSH(&rows->arena, rows->rows, rows->count) = (Row){statement,
                                                                   counters,
                                                                   {[DEMAND_WAITING] = runs * cost->latency,
                                                                    [DEMAND_L1] = runs * cost->load.l1,
                                                                    [DEMAND_ISSUE] = runs * cost->load.issue,
                                                                    [DEMAND_TENSOR] = runs * cost->load.tensor,
                                                                    [DEMAND_FP64] = runs * cost->load.fp64,
                                                                    [DEMAND_SPECIAL] = runs * cost->load.special}};
        uint64_t flops = counts->lanes * (uint64_t)flops_of(statement);
        rows->work->flops += flops;
        rows->work->fp64_flops += flops && strstr(statement->opcode, ".f64") ? flops : 0;
        rows->work->tensor_flops += multiplies ? flops : 0;
        count_opcode(rows, counted_opcode(statement), counts->runs);
    }
}

static void add_site(Rows *rows, const SiteSketch *site, const AccessCounts *counts) {
    if (!site->statement || memcmp(counts, &(AccessCounts){0}, sizeof *counts) == 0)
        return;
    double sectors = (double)(counts->global_load_sectors + counts->global_store_sectors),
           waits = (double)(counts->global_load_requests + (site->answers ? counts->global_atomic_requests : 0));
#define X(name) .name = counts->name,
    *ARENA_PUSH(&rows->arena, rows->rows, rows->count) =
        (Row){site->statement,
              {ACCESS_COUNTERS(X)},
              {[DEMAND_WAITING] = waits * rows->wait_cycles,
               [DEMAND_MEMORY] = sectors + (double)(counts->global_atomics + counts->local_requests * SECTORS_PER_LINE),
               [DEMAND_L1] = sectors / SECTORS_PER_LINE +
                             (double)(counts->shared_wavefronts + counts->shared_atomics + counts->local_requests),
               [DEMAND_CONSTANT] = (double)counts->constant_requests,
               [DEMAND_ATOMICS] = (double)counts->global_atomics,
               [DEMAND_STORES] = (double)counts->global_store_requests}};
#undef X
}

// The waits for memory are counted for whole blocks, and are here spread evenly over the loads.
static double mean_wait(const CountedGrid *grid, const TimeParts *parts) {
    double loads = 0;
    for (uint32_t i = 0; i < grid->launch->program->site_count; i++)
        loads += (double)(grid->tally.sites[i].global_load_requests + grid->tally.sites[i].global_atomic_requests);
    return fmin(1, (double)grid->tally.all_blocks.misses * grid->launch->warps_per_block / fmax(loads, 1)) *
           parts->miss_cycles;
}

// The microseconds for one unit of each demand.
static void find_prices(const Rows *rows, double *prices) {
    for (Demand demand = 0; demand < DEMAND_COUNT; demand++) {
        double all = 0;
        for (int i = 0; i < rows->count; i++)
            all += rows->rows[i].demands[demand];
        prices[demand] = all > 0 ? rows->parts->microseconds[demand] / all : 0;
    }
}

static int compare_places(const void *left, const void *right) {
    const PtxStatement *a = ((const Row *)left)->statement, *b = ((const Row *)right)->statement;
    int order = a->file == b->file ? 0 : strcmp(a->file ? a->file : "", b->file ? b->file : "");
    return order ? order : a->line - b->line;
}

static CountedLines lines_of(Rows *rows) {
    CountedLine *lines = NULL;
    size_t count = 0;
    double prices[DEMAND_COUNT];
    find_prices(rows, prices);
    if (rows->count)
        qsort(rows->rows, (size_t)rows->count, sizeof(Row), compare_places);
    for (int i = 0; i < rows->count;) {
        Row line = {.statement = rows->rows[i].statement};
        double time = 0;
        for (; i < rows->count && compare_places(&line, &rows->rows[i]) == 0; i++) {
            counters_add(&line.counters, &rows->rows[i].counters);
            for (Demand demand = 0; demand < DEMAND_COUNT; demand++)
                time += prices[demand] * rows->rows[i].demands[demand];
        }
        if (line.statement->file && line.statement->line > 0)
            *ARENA_PUSH(&rows->arena, lines, count) =
                (CountedLine){pool_text(rows->pool, line.statement->file), line.statement->line,
                              pool_share(rows->pool, &line.counters, sizeof(Counters)), round(time * 1e6) / 1e6};
    }
    return (CountedLines){pool_share(rows->pool, lines, count * sizeof *lines), count};
}

void counters_report(const CountedGrid *grid, const TimeParts *parts) {
    const SimProgram *program = grid->launch->program;
    Pool *pool = &grid->analysis->analysed->grids.pool;
    Rows rows = {
        .pool = pool, .work = &grid->analysis->grid->work, .parts = parts, .wait_cycles = mean_wait(grid, parts)};
    Counters all = {.has_main = true, .has_all = true};
    LaunchRecord *entry = grid->analysis->grid;
    for (int i = 0; i < program->basic_block_count; i++)
        add_basic_block(&rows, &program->basic_blocks[i], grid->sketch.basic_blocks[i].costs,
                        &grid->tally.basic_blocks[i]);
    for (uint32_t i = 0; i < program->site_count; i++)
        add_site(&rows, &grid->sketch.sites[i], &grid->tally.sites[i]);
    for (int i = 0; i < rows.count; i++)
        counters_add(&all, &rows.rows[i].counters);
    entry->counters = pool_share(pool, &all, sizeof all);
    entry->instructions =
        (Amounts){pool_share(pool, rows.opcodes, rows.opcode_count * sizeof(Amount)), rows.opcode_count};
    entry->work.is_known = true;
    entry->lines = lines_of(&rows);
    arena_free(&rows.arena);
}

// Without the registers it stays unknown.
void counters_report_occupancy(const Analysis *analysis, const Launch *launch) {
    LaunchRecord *entry = analysis->grid;
    if (!entry->registers)
        return;
    const DeviceFacts *facts = &launch->sim->facts;
    int threads = (int)shape_volume(launch->block);
    Text words = {0};
    occupancy_explain(facts, threads, entry->registers, launch->shared_bytes, &words);
    entry->occupancy_percent = occupancy_of(facts, threads, entry->registers, launch->shared_bytes).percent;
    entry->occupancy_limit = pool_text(&analysis->analysed->grids.pool, text_string(&words));
    text_free(&words);
}
