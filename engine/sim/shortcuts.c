// Chooses each instruction's `quick` handler. The code stays as it was decoded, for observers and for traced warps.
#include "sim/atomic.h"
#include "sim/observer.h"
#include "sim/operands.h"
#include "sim/rows.h"
#include "sim/warp.h"

#include <stdlib.h>

typedef struct {
    uint8_t writers; // up to 2
    bool read;
    bool settled; // it is the same in every block, all the time
} RowUse;

static RowUse *use_of(RowUse *uses, uint32_t row) {
    return &uses[row / sizeof(uint32_t)];
}

static RowUse *survey_rows(const SimProgram *program) {
    RowUse *uses = must(calloc(program->row_bytes / sizeof(uint32_t), sizeof *uses));
    for (const Insn *insn = program->code; insn < program->code + program->insn_count; insn++) {
        Operands operands = insn_operands(insn);
        for (int i = 0; i < operands.result_count; i++)
            use_of(uses, operands.results[i])->writers += use_of(uses, operands.results[i])->writers < 2;
        for (int i = 0; i < operands.source_count; i++)
            use_of(uses, operands.sources[i])->read = true;
        if (insn->role == ROLE_LOAD || insn->role == ROLE_STORE || insn->role == ROLE_ATOMIC)
            use_of(uses, insn->op[ADDRESS_OPERAND])->read = true;
        else if (insn->run == op_sleep)
            use_of(uses, insn->op[1])->read = true;
    }
    use_of(uses, ROW_TRUE)->settled = use_of(uses, ROW_ZERO)->settled = true;
    for (int i = 0; i < program->preset_count; i++)
        use_of(uses, program->presets[i].row)->settled = true;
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

void program_find_shortcuts(SimProgram *program) {
    RowUse *uses = survey_rows(program);
    const bool may_defer = !signals(program, uses);
    Insn *end = program->code + program->insn_count;
    for (Insn *insn = program->code; insn < end; insn++) {
        if (can_hoist(insn, uses)) {
            *ARENA_PUSH(&program->arena, program->hoisted, program->hoisted_count) = insn;
            use_of(uses, insn->op[0])->settled = true;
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
    for (Insn *insn = end; insn-- > program->code;) {
        bool next_is_idle =
            insn + 1 < end && (insn[1].quick == op_leap || (insn->quick == op_defer_add && insn[1].run == op_poll));
        insn->leap = (uint32_t)sizeof *insn + (next_is_idle ? insn[1].leap : 0);
    }
    free(uses);
}
