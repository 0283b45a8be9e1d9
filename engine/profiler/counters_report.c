// A grid's counters as JSON: in all, by source line, and by opcode.
#include "base/json.h"
#include "device/occupancy.h"
#include "profiler/counters.h"

#include <stdlib.h>

#define ALL_COUNTERS(X) ACCESS_COUNTERS(X) FLOW_COUNTERS(X)

typedef struct {
    const PtxStatement *statement;
#define X(name) uint64_t name;
    ALL_COUNTERS(X)
#undef X
} Row;

typedef struct {
    Arena arena;
    Row *rows; // one for each statement that ran, and one more for each access
    int count;
} Rows;

static void add_row(Row *to, const Row *row) {
#define X(name) to->name += row->name;
    ALL_COUNTERS(X)
#undef X
}

static json_t *json_of_row(const Row *row, bool with_zeros) {
    json_t *json = json_object();
#define X(name)                                                                                                        \
    if (row->name || with_zeros)                                                                                       \
        json_object_set_new(json, #name, json_integer((json_int_t)row->name));
    ALL_COUNTERS(X)
#undef X
    return json;
}

// PTX spells a call through a register like any other, but a lesson must be able to tell them apart.
static const char *counted_opcode(const PtxStatement *statement) {
    for (int i = 0; i < statement->operand_count && statement_is(statement, "call"); i++)
        if (statement->operands[i].kind == PTX_REG)
            return "call.indirect";
    return statement->opcode;
}

static void add_basic_block(Rows *rows, const BasicBlock *basic_block, const BasicBlockCounts *counts,
                            json_t *opcodes) {
    for (int i = basic_block->first; counts->runs && i < basic_block->end; i++) {
        const PtxStatement *statement = &basic_block->function->statements[i];
        bool branches = statement->guard && statement_is(statement, "bra");
        bool barrier = statement_is(statement, "bar barrier") && !statement_is(statement, "bar.warp");
        *ARENA_PUSH(&rows->arena, rows->rows, rows->count) = (Row){
            .statement = statement,
            .warp_instructions = counts->runs,
            .active_lanes = counts->lanes,
            .branches = branches ? counts->runs : 0,
            .divergent_branches = branches ? counts->diverged : 0,
            .barriers = barrier ? counts->runs : 0,
            .shuffles = statement_is(statement, "shfl") ? counts->runs : 0,
            .votes = statement_is(statement, "vote match") ? counts->runs : 0,
            .fences = statement_is(statement, "membar fence") ? counts->lanes : 0,
        };
        const char *opcode = counted_opcode(statement);
        json_int_t before = json_integer_value(json_object_get(opcodes, opcode));
        json_object_set_new(opcodes, opcode, json_integer(before + (json_int_t)counts->runs));
    }
}

static void add_site(Rows *rows, const SiteSketch *site, const AccessCounts *counts) {
    if (!site->statement || memcmp(counts, &(AccessCounts){0}, sizeof *counts) == 0)
        return;
#define X(name) .name = counts->name,
    *ARENA_PUSH(&rows->arena, rows->rows, rows->count) = (Row){.statement = site->statement, ACCESS_COUNTERS(X)};
#undef X
}

static int compare_places(const void *left, const void *right) {
    const PtxStatement *a = ((const Row *)left)->statement, *b = ((const Row *)right)->statement;
    int order = a->file == b->file ? 0 : strcmp(a->file ? a->file : "", b->file ? b->file : "");
    return order ? order : a->line - b->line;
}

static json_t *json_of_lines(const Rows *rows) {
    json_t *lines = json_array();
    if (rows->count)
        qsort(rows->rows, (size_t)rows->count, sizeof(Row), compare_places);
    for (int i = 0; i < rows->count;) {
        Row line = {.statement = rows->rows[i].statement};
        for (; i < rows->count && compare_places(&line, &rows->rows[i]) == 0; i++)
            add_row(&line, &rows->rows[i]);
        if (line.statement->file && line.statement->line)
            json_array_append_new(lines, json_pack("{so si so}", "file", json_of_text(line.statement->file), "line",
                                                   line.statement->line, "counters", json_of_row(&line, false)));
    }
    return lines;
}

void counters_report(const CountedGrid *grid) {
    const SimProgram *program = grid->launch->program;
    Rows rows = {0};
    Row all = {0};
    json_t *entry = grid->analysis->grid, *opcodes = json_object();
    for (int i = 0; i < program->basic_block_count; i++)
        add_basic_block(&rows, &program->basic_blocks[i], &grid->tally.basic_blocks[i], opcodes);
    for (uint32_t i = 0; i < program->site_count; i++)
        add_site(&rows, &grid->sketch.sites[i], &grid->tally.sites[i]);
    for (int i = 0; i < rows.count; i++)
        add_row(&all, &rows.rows[i]);
    json_object_set_new(entry, "counters", json_of_row(&all, true));
    json_object_set_new(entry, "instructions", opcodes);
    json_object_set_new(entry, "lines", json_of_lines(&rows));
    arena_free(&rows.arena);
}

// Without the registers it stays unknown.
void counters_report_occupancy(const Analysis *analysis, const Launch *launch) {
    if (!analysis->registers)
        return;
    const DeviceFacts *facts = &launch->sim->facts;
    int threads = (int)shape_volume(launch->block);
    Text words = {0};
    occupancy_explain(facts, threads, analysis->registers, launch->shared_bytes, &words);
    json_object_set_new(analysis->grid, "occupancy_percent",
                        json_real(occupancy_of(facts, threads, analysis->registers, launch->shared_bytes).percent));
    json_object_set_new(analysis->grid, "occupancy_limit", json_string(text_string(&words)));
    text_free(&words);
}
