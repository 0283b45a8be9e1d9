// Chooses each instruction's `quick` handler. The code stays as it was decoded, for observers and for traced warps.
#include "sim/atomic.h"
#include "sim/observer.h"
#include "sim/operands.h"
#include "sim/rows.h"
#include "sim/warp.h"

#include <stdlib.h>

typedef struct {
    uint8_t writers; // up to 2
    uint32_t reads;  // by instructions that are not leapt over; in doubt an operand counts
    const Insn *writer;
    const Preset *preset;
    bool uniform; // it is settled, and the same in every lane
    bool read;
    bool settled; // it is the same in every block, all the time
} RowUse;

static RowUse *use_of(RowUse *uses, uint32_t row) {
    return &uses[row / sizeof(uint32_t)];
}

static void count_reads(const SimProgram *program, const Insn *insn, RowUse *uses) {
    for (size_t i = insn->role == ROLE_VALUE; i < COUNT_OF(insn->op); i++)
        if (insn->op[i] < program->row_bytes)
            use_of(uses, insn->op[i])->reads++;
    for (int i = 0; insn->fragments && i < insn->fragments->source_count; i++)
        use_of(uses, insn->fragments->sources[i])->reads++;
}

static RowUse *survey_rows(const SimProgram *program) {
    RowUse *uses = must(calloc(program->row_bytes / sizeof(uint32_t), sizeof *uses));
    for (const Insn *insn = program->code; insn < program->code + program->insn_count; insn++) {
        Operands operands = insn_operands(insn);
        for (int i = 0; i < operands.result_count; i++) {
            use_of(uses, operands.results[i])->writers += use_of(uses, operands.results[i])->writers < 2;
            use_of(uses, operands.results[i])->writer = insn;
        }
        count_reads(program, insn, uses);
        for (int i = 0; i < operands.source_count; i++)
            use_of(uses, operands.sources[i])->read = true;
        if (insn->role == ROLE_LOAD || insn->role == ROLE_STORE || insn->role == ROLE_ATOMIC)
            use_of(uses, insn->op[ADDRESS_OPERAND])->read = true;
        else if (insn->run == op_sleep)
            use_of(uses, insn->op[1])->read = true;
    }
    use_of(uses, ROW_TRUE)->settled = use_of(uses, ROW_ZERO)->settled = true;
    use_of(uses, ROW_TRUE)->uniform = use_of(uses, ROW_ZERO)->uniform = true;
    for (const Preset *preset = program->presets; preset < program->presets + program->preset_count; preset++) {
        RowUse *use = use_of(uses, preset->row);
        use->settled = true;
        use->uniform = preset->kind == PRESET_CONSTANT || preset->kind == PRESET_PARAMETER;
        use->preset = preset;
    }
    return uses;
}

static bool is_unguarded(const Insn *insn) {
    return insn->guard == ROW_TRUE && !insn->guard_flip;
}

// Much of a kernel is arithmetic on parameters and on the thread's place in its block. Rows outlive a block, so where a
// register has no other writer, that is done once.
static bool can_hoist(const Insn *insn, RowUse *uses) {
    if (insn->role != ROLE_VALUE || insn->run == op_clock || insn->run == op_active_mask || insn->fragments ||
        !is_unguarded(insn) || use_of(uses, insn->op[0])->writers != 1)
        return false;
    Operands operands = insn_operands(insn);
    for (int i = 0; i < operands.source_count; i++)
        if (!use_of(uses, operands.sources[i])->settled)
            return false;
    return true;
}

static bool only_adds(const Insn *insn, RowUse *uses) {
    return insn->role == ROLE_ATOMIC && insn->mode == ATOMIC_ADD && (insn->type == PTX_u32 || insn->type == PTX_s32) &&
           !use_of(uses, insn->op[0])->read;
}

// Whether its threads may learn of each other's writes to global memory, or vouch for their own.
static bool signals(const SimProgram *program, RowUse *uses) {
    for (const Insn *insn = program->code; insn < program->code + program->insn_count; insn++) {
        bool polls = insn->run == op_poll && insn[-1].space != PTX_SHARED && !only_adds(insn - 1, uses);
        if (polls || insn->run == op_fence || (insn->role != ROLE_VALUE && strstr(insn->source->opcode, "rel")))
            return true;
    }
    return false;
}

static const Insn *op_leap(Warp *warp, const Insn *insn, uint32_t mask) {
    (void)warp, (void)mask;
    return insn_after_leap(insn);
}

static void hoist(SimProgram *program, Insn *insn, RowUse *uses) {
    RowUse *result = use_of(uses, insn->op[0]);
    Operands operands = insn_operands(insn);
    *ARENA_PUSH(&program->arena, program->hoisted, program->hoisted_count) = insn;
    result->settled = result->uniform = true;
    for (int i = 0; i < operands.source_count; i++)
        result->uniform &= use_of(uses, operands.sources[i])->uniform;
    insn->quick = op_leap;
}

// A register that only copies a row which is filled as a block starts, such as blockIdx.x, is filled then too.
static bool preset_copy(SimProgram *program, const Insn *insn, RowUse *uses) {
    if (insn->role != ROLE_VALUE || insn->run != row_find("mov.u32")->run || !is_unguarded(insn) ||
        use_of(uses, insn->op[0])->writers != 1)
        return false;
    for (int i = 0; i < program->block_preset_count; i++) {
        Preset copy = program->block_presets[i];
        if (copy.row != insn->op[1] || use_of(uses, copy.row)->writers)
            continue;
        copy.row = insn->op[0];
        *ARENA_PUSH(&program->arena, program->block_presets, program->block_preset_count) = copy;
        return true;
    }
    return false;
}

// The row's only writer, if that has this opcode's handler and always runs before `user` in its basic block.
static const Insn *writer_before(RowUse *uses, uint32_t row, const Insn *user, const char *opcode) {
    enum { FURTHEST = 256 };
    const Insn *writer = use_of(uses, row)->writer;
    if (use_of(uses, row)->writers != 1 || use_of(uses, row)->settled || writer >= user || user - writer > FURTHEST ||
        !is_unguarded(writer) || writer->run != row_find(opcode)->run)
        return NULL;
    for (const Insn *between = writer; between < user; between++)
        if (between->run == op_basic_block)
            return NULL;
    return writer;
}

static bool find_indexed(const Insn *access, RowUse *uses, IndexedAddress *address) {
    enum { LARGEST_SCALE = 1 << 20 };
    static const char *const widenings[] = {"mul.wide.s32", "mul.wide.u32", "cvt.s64.s32", "cvt.u64.u32"};
    if ((access->run != op_load && access->run != op_store && access->quick != op_defer_add) ||
        access->space != PTX_GLOBAL || access->narrow)
        return false;
    const Insn *sum = writer_before(uses, access->op[ADDRESS_OPERAND], access, "add.u64");
    int base = sum && use_of(uses, sum->op[1])->uniform ? 1 : 2;
    for (size_t i = 0; sum && use_of(uses, sum->op[base])->uniform && i < COUNT_OF(widenings); i++) {
        const Insn *widening = writer_before(uses, sum->op[3 - base], sum, widenings[i]);
        if (!widening || insn_writing(widening, access + 1, widening->op[1]))
            continue;
        const Preset *factor = use_of(uses, widening->op[2])->preset;
        uint64_t scale = widenings[i][0] == 'c' ? 1 : factor && factor->kind == PRESET_CONSTANT ? factor->value : 0;
        if (!scale || scale & (scale - 1) || scale > LARGEST_SCALE)
            return false;
        *address = (IndexedAddress){widening,
                                    sum,
                                    sum->op[base],
                                    widening->op[1],
                                    (uint32_t)__builtin_ctzll(scale),
                                    text_ends(widenings[i], "s32") ? 1U << 31 : 0};
        return true;
    }
    return false;
}

// Most addresses are those of a[i]. What computes one is leapt over unless something else reads it.
static void index_addresses(SimProgram *program, RowUse *uses) {
    for (Insn *insn = program->code; insn < program->code + program->insn_count; insn++) {
        IndexedAddress address;
        if (!find_indexed(insn, uses, &address))
            continue;
        insn->indexed = memcpy(ARENA_NEW(&program->arena, IndexedAddress, 1), &address, sizeof address);
        if (insn->quick == insn->run)
            insn->quick = op_move_indexed;
        else if (insn->quick == op_defer_add && insn[1].run == op_poll) // which runs only after address_compute
            use_of(uses, address.sum->op[0])->reads--;
        if (--use_of(uses, address.sum->op[0])->reads)
            continue;
        program->code[address.sum - program->code].quick = op_leap;
        if (!--use_of(uses, address.widening->op[0])->reads)
            program->code[address.widening - program->code].quick = op_leap;
    }
}

void program_find_shortcuts(SimProgram *program) {
    RowUse *uses = survey_rows(program);
    const bool may_defer = !signals(program, uses);
    Insn *end = program->code + program->insn_count;
    for (Insn *insn = program->code; insn < end; insn++) {
        if (can_hoist(insn, uses)) {
            hoist(program, insn, uses);
        } else if (preset_copy(program, insn, uses)) {
            insn->quick = op_leap;
        } else if (!is_unguarded(insn)) {
            insn->quick = insn->run == op_branch ? op_guarded_branch : op_guarded;
        } else if ((insn->role == ROLE_LOAD || insn->role == ROLE_STORE) &&
                   use_of(uses, insn->op[ADDRESS_OPERAND])->settled) {
            insn->quick = op_move_as_before;
        } else if (insn_is_whole_barrier(insn)) {
            insn->quick = op_sync_threads;
        } else {
            insn->quick = may_defer && insn->space != PTX_SHARED && only_adds(insn, uses) ? op_defer_add : insn->run;
        }
    }
    if (!program->is_async) // bulk copies keep rows in their details
        index_addresses(program, uses);
    for (Insn *insn = end; insn-- > program->code;) {
        bool next_is_idle =
            insn + 1 < end && (insn[1].quick == op_leap || (insn->quick == op_defer_add && insn[1].run == op_poll));
        insn->leap = (uint32_t)sizeof *insn + (next_is_idle ? insn[1].leap : 0);
    }
    free(uses);
}
