#include "observe/deciders.h"

#include "observe/sites.h"
#include "sim/async.h"
#include "sim/atomic.h"
#include "sim/builtin.h"
#include "sim/opcodes.h"
#include "sim/operands.h"
#include "sim/steering.h"
#include "sim/warp.h"

// The decoder uses some rows again in every statement. A mark on one of those holds only within its statement.
typedef struct {
    const PtxStatement *written_in, *marked_in;
    bool lasts;
} RowMark;

typedef struct {
    const Site *sites;
    Deciders *deciders;
    RowMark *rows;   // by row / 4
    uint32_t spaces; // from which something is loaded that decides, as space_bits
    bool changed;
} Search;

static bool decides(const Search *search, const Insn *insn, uint32_t row) {
    const RowMark *own = &search->rows[row / 4];
    return own->marked_in && (own->lasts || own->marked_in == insn->source);
}

static void mark(Search *search, const Insn *insn, uint32_t row) {
    RowMark *own = &search->rows[row / 4];
    search->changed |= own->lasts && !own->marked_in;
    own->marked_in = insn->source;
}

static void note_read(Search *search, const Insn *insn, uint32_t row) {
    search->rows[row / 4].lasts |= search->rows[row / 4].written_in != insn->source;
}

static void find_lasting_rows(Search *search, const Insn *insn) {
    Operands operands = insn_operands(insn);
    note_read(search, insn, insn->guard);
    if (insn_accesses(insn))
        note_read(search, insn, insn->op[ADDRESS_OPERAND]);
    if (insn->run == op_sleep)
        note_read(search, insn, insn->op[1]);
    for (int i = 0; i < operands.source_count; i++)
        note_read(search, insn, operands.sources[i]);
    for (int i = 0; i < operands.result_count; i++)
        search->rows[operands.results[i] / 4].written_in = insn->source;
}

static bool is_beyond_following(const Insn *insn) {
    if (insn->role == ROLE_CALL)
        return insn->call->builtin && insn->call->builtin != builtin_printf && insn->call->builtin != builtin_assert;
    return insn->run == op_clock || insn->async > ASYNC_COPY ||
           (insn_accesses(insn) && insn->fragments && insn->run != op_load_part) ||
           (insn->role != ROLE_VALUE && opcode_has(insn->source, OPCODE_MBARRIER));
}

// Whether its sources decide. What is stored in global memory is left out: see analysis/repeats.c.
static bool follow_access(Search *search, const Insn *insn, bool results_decide) {
    mark(search, insn, insn->op[ADDRESS_OPERAND]);
    if (results_decide) {
        search->changed |= (space_bits(insn) & ~search->spaces) != 0;
        search->spaces |= space_bits(insn);
        search->deciders->sites[insn->site] = true;
    }
    if (insn->run == op_load_part) {
        search->deciders->has_unseen_loads = true;
        search->deciders->are_unknown |= results_decide;
        return true;
    }
    // The observers look at the operands of these.
    if (insn->role == ROLE_ATOMIC && (insn->mode == ATOMIC_CAS || search->sites[insn->site].is_on_part))
        return true;
    return search->spaces & space_bits(insn) & ~(1U << PTX_GLOBAL);
}

static void follow(Search *search, const Insn *insn) {
    Operands operands = insn_operands(insn);
    bool sources_decide = insn->role == ROLE_CALL;
    for (int i = 0; i < operands.result_count; i++)
        sources_decide |= decides(search, insn, operands.results[i]);
    if (sources_decide || insn->role != ROLE_VALUE || insn->run == op_sleep)
        mark(search, insn, insn->guard);
    if (insn_accesses(insn))
        sources_decide = follow_access(search, insn, sources_decide);
    if (insn->run == op_sleep || insn->role == ROLE_BARRIER)
        mark(search, insn, insn->op[1]);
    if (insn->role == ROLE_BARRIER || insn->role == ROLE_EXCHANGE)
        mark(search, insn, insn->op[2]);
    if (insn->role == ROLE_EXCHANGE) {
        mark(search, insn, insn->op[3]);
        mark(search, insn, insn->op[MEMBERS_OPERAND]);
    }
    for (int i = 0; sources_decide && i < operands.source_count; i++)
        mark(search, insn, operands.sources[i]);
}

static Deciders *find_deciders(SimProgram *program, const Site *sites) {
    Arena arena = {0};
    Deciders *deciders = ARENA_NEW(&program->arena, Deciders, 1);
    deciders->sites = ARENA_NEW(&program->arena, bool, program->site_count + 1);
    deciders->parameters = ARENA_NEW(&program->arena, uint8_t, program->parameter_bytes + sizeof(uint64_t));
    Search search = {sites, deciders, ARENA_NEW(&arena, RowMark, program->row_bytes / 4), .changed = true};
    for (const Insn *insn = program->code; insn < program->code + program->insn_count; insn++) {
        find_lasting_rows(&search, insn);
        deciders->are_unknown |= is_beyond_following(insn);
    }
    while (search.changed && !deciders->are_unknown) {
        search.changed = false;
        for (int i = program->insn_count - 1; i >= 0; i--)
            follow(&search, &program->code[i]);
    }
    for (const Preset *preset = program->presets; preset < program->presets + program->preset_count; preset++) {
        deciders->are_unknown |= preset->kind == PRESET_gridid;
        if (preset->kind == PRESET_PARAMETER && search.rows[preset->row / 4].marked_in)
            memset(deciders->parameters + preset->value, UINT8_MAX, ptx_type_size(preset->type));
    }
    for (const Site *site = sites; site < sites + program->site_count; site++)
        if (site->insn && deciders->sites[site - sites] &&
            (site->insn->space == PTX_PARAM || site->insn->space == PTX_GENERIC))
            memset(deciders->parameters, UINT8_MAX, program->parameter_bytes);
    arena_free(&arena);
    return deciders;
}

const Deciders *deciders_of(const SimProgram *program) {
    const Site *sites = sites_of(program);
    SimModule *module = program->module;
    pthread_mutex_lock(&module->lock);
    SimProgram *own = module->programs[program->kernel->ptx->index];
    own->deciders = own->deciders ? own->deciders : find_deciders(own, sites);
    pthread_mutex_unlock(&module->lock);
    return own->deciders;
}
