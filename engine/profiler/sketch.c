#include "profiler/sketch.h"
#include "sim/atomic.h"
#include "sim/opcodes.h"
#include "sim/operands.h"
#include "sim/warp.h"

static bool has(const PtxStatement *statement, const char *modifier) {
    return strstr(statement->opcode, modifier) != NULL;
}

static void sketch_atomic(const Sketcher *sketcher, const Insn *insn, SiteSketch *site) {
    const PtxStatement *statement = site->statement;
    const PtxOperand *address = statement_address(statement);
    bool whole = ptx_type_kind(insn->type) != 'f', adds = insn->mode == ATOMIC_ADD;
    int64_t number = 0;
    bool constant = values_constant(sketcher->values, &statement->operands[statement->operand_count - 1], &number);
    bool uniform = address->kind != PTX_REG || !sketcher->values[address->number].varies;
    bool reduces = insn->mode != ATOMIC_INC && insn->mode != ATOMIC_DEC && insn->mode < ATOMIC_EXCH;
    site->polls = true;
    site->counts = whole && adds && constant && number == 1 && insn->width == 4 && !site->answers;
    site->aggregated = whole && uniform && reduces && (insn->width == 4 || (adds && constant));
}

static void sketch_site(const Sketcher *sketcher, const Insn *insn) {
    const PtxStatement *statement = insn->source;
    SiteSketch *site = &sketcher->sketch->sites[insn->site];
    Registers named = statement_registers(statement);
    sketcher->sites[statement - sketcher->function->statements] = site;
    site->statement = statement;
    site->stores = insn->role != ROLE_LOAD;
    bool at_mbarrier =
        opcode_has(statement, OPCODE_MBARRIER) || (insn->role == ROLE_ATOMIC && insn->mode == ATOMIC_ARRIVE);
    site->absent = has(statement, ".param") || at_mbarrier;
    site->polls = at_mbarrier ? !site->stores
                              : statement_is(statement, "cp.async.bulk") || has(statement, ".volatile") ||
                                    has(statement, ".relaxed") || has(statement, ".acquire") || has(statement, ".cg") ||
                                    has(statement, ".cv");
    site->signals = has(statement, ".volatile") || has(statement, ".relaxed") || has(statement, ".acquire") ||
                    has(statement, ".release");
    for (int i = 0; i < named.result_count; i++)
        site->answers |= sketcher->values[named.results[i]].last_use != NULL;
    if (insn->run == op_atomic && !at_mbarrier)
        sketch_atomic(sketcher, insn, site);
}

static void sketch_function(Sketcher *sketcher) {
    const SimProgram *program = sketcher->program;
    const BasicBlock *basic_blocks = program->basic_blocks;
    sketcher->values = values_of(sketcher->arena, sketcher->function);
    sketcher->sites = ARENA_NEW(sketcher->arena, SiteSketch *, sketcher->function->statement_count);
    uint32_t end =
        sketcher->end < program->basic_block_count ? basic_blocks[sketcher->end].entry : (uint32_t)program->insn_count;
    for (const Insn *insn = program->code + basic_blocks[sketcher->first].entry; insn < program->code + end; insn++) {
        if (insn_accesses(insn))
            sketch_site(sketcher, insn);
        sketcher->sketch->fences |= insn->run == op_fence;
    }
    for (int i = sketcher->first; i < sketcher->end; i++) {
        sketcher->sketch->basic_blocks[i].stages = sketch_loop_stages(sketcher, &basic_blocks[i]);
        sketch_join_shared(sketcher, &basic_blocks[i]);
    }
    sketch_find_waits(sketcher);
    sketch_find_regions(sketcher);
    sketch_schedule(sketcher);
}

// A statement may be several instructions, of which the last gives its result.
static void find_quotients(Arena *arena, const SimProgram *program, int number, BasicBlockSketch *sketch) {
    const Insn *end = program->code + (number + 1 < program->basic_block_count ? program->basic_blocks[number + 1].entry
                                                                               : (uint32_t)program->insn_count);
    for (const Insn *insn = program->code + program->basic_blocks[number].entry; insn < end; insn++)
        if (insn->source && statement_is(insn->source, "div.rn") && (insn + 1 == end || insn[1].source != insn->source))
            *ARENA_PUSH(arena, sketch->quotients, sketch->quotient_count) =
                (Quotient){insn->op[0], has(insn->source, ".f64")};
}

static Sketch make_sketch(Arena *arena, const SimProgram *program, int registers) {
    Sketch sketch = {.registers = registers,
                     .sites = ARENA_NEW(arena, SiteSketch, program->site_count),
                     .basic_blocks = ARENA_NEW(arena, BasicBlockSketch, program->basic_block_count)};
    for (int i = 0; i < program->basic_block_count; i++) {
        sketch.basic_blocks[i].costs =
            ARENA_NEW(arena, Cost, program->basic_blocks[i].end - program->basic_blocks[i].first);
        find_quotients(arena, program, i, &sketch.basic_blocks[i]);
    }
    for (int first = 0, end = 0; first < program->basic_block_count; first = end) {
        Arena scratch = {0};
        const PtxFunction *function = program->basic_blocks[first].function;
        while (end < program->basic_block_count && program->basic_blocks[end].function == function)
            end++;
        sketch_function(&(Sketcher){&scratch, program, &sketch, function, first, end, NULL, NULL});
        arena_free(&scratch);
    }
    for (BasicBlockSketch *own = sketch.basic_blocks; own < sketch.basic_blocks + program->basic_block_count; own++)
        own->is_plain = !own->stages.step && !own->quotient_count && !own->waits && !own->wait_head && !own->settles;
    return sketch;
}

Sketch sketch_of(const SimProgram *program, int registers) {
    SimModule *module = program->module;
    registers = registers ? registers : USUAL_REGISTERS;
    pthread_mutex_lock(&module->lock);
    SimProgram *own = module->programs[program->kernel->ptx->index];
    Sketch **link = &own->sketches;
    while (*link && (*link)->registers != registers)
        link = &(*link)->next;
    if (!*link) {
        *link = ARENA_NEW(&own->arena, Sketch, 1);
        **link = make_sketch(&own->arena, program, registers);
    }
    Sketch sketch = **link;
    pthread_mutex_unlock(&module->lock);
    return sketch;
}
