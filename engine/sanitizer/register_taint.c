#include "sanitizer/register_taint.h"

#include "sim/operands.h"

#include <stdlib.h>

static Taint only(Taint taint, uint32_t lanes) {
    taint.lanes &= lanes;
    return taint;
}

// The earlier read is the one to blame.
static Taint either(Taint a, Taint b) {
    uint32_t lanes = a.lanes | b.lanes;
    Taint both = a.lanes && (!b.lanes || a.origin <= b.origin) ? a : b;
    both.lanes = lanes;
    return both;
}

static Taint taint_of(const RegisterTaint *registers, uint32_t row) {
    return registers->rows[row / 4];
}

void register_taint_set(RegisterTaint *registers, uint32_t row, Taint taint, uint32_t mask) {
    if (row != ROW_SINK)
        registers->rows[row / 4] = either(only(taint, mask), only(taint_of(registers, row), ~mask));
}

Taint register_taint_of(const RegisterTaint *registers, uint32_t row, uint32_t lanes) {
    return only(taint_of(registers, row), lanes);
}

static Absence absence_of(const Warp *warp, uint32_t source) {
    if (warp_thread(warp, source) >= (uint64_t)shape_volume(warp->executor->launch->block))
        return ABSENT_NOWHERE;
    return warp->live >> source & 1 ? ABSENT_UNNAMED : ABSENT_EXITED;
}

static void begin_use(RegisterTaint *registers, const SimProgram *program) {
    size_t size = program->row_bytes / 4 * sizeof(Taint);
    if (!registers->in_use)
        *registers = (RegisterTaint){.rows = memset(registers->rows ? registers->rows : must(malloc(size)), 0, size),
                                     .in_use = true};
}

void register_taint_all(RegisterTaint *registers, const Warp *warp, const SimFunction *function, Taint taint,
                        uint32_t lanes) {
    begin_use(registers, warp->executor->launch->program);
    registers->may_be_nan = true;
    for (int i = 0; i < function->register_count; i++)
        register_taint_set(registers, function->registers[i].row, taint, lanes);
}

void register_taint_loaded(RegisterTaint *registers, const Warp *warp, uint32_t row, Taint taint) {
    begin_use(registers, warp->executor->launch->program);
    registers->may_be_nan = true;
    register_taint_set(registers, row, taint, taint.lanes);
}

void register_taint_shuffled(RegisterTaint *registers, const Warp *warp, const Insn *insn, uint32_t mask,
                             const uint8_t *sources, uint32_t absent) {
    const SimProgram *program = warp->executor->launch->program;
    begin_use(registers, program);
    Taint passed_on = only(registers->posted, 0),
          read = {absent, (uint32_t)(insn - program->code), .kind = TAINT_VALUE};
    EACH_LANE_IN(lane, mask & ~absent)
        passed_on.lanes |= (registers->posted.lanes >> sources[lane] & 1) << lane;
    if (absent) {
        read.reader = (uint8_t)__builtin_ctz(absent);
        read.source = sources[read.reader];
        read.absence =
            (uint8_t)(warp->members[read.reader] >> read.source & 1 || absence_of(warp, read.source) == ABSENT_NOWHERE
                          ? absence_of(warp, read.source)
                          : ABSENT_UNNAMED);
    }
    Taint chosen = only(taint_of(registers, insn->op[2]), mask);
    register_taint_set(registers, insn->op[0], either(either(passed_on, read), chosen), mask);
    register_taint_set(registers, insn->op[4], chosen, mask);
}

void register_taint_voted(RegisterTaint *registers, const Warp *warp, const Insn *insn, uint32_t mask) {
    Taint result = only(registers->posted, 0);
    EACH_LANE_IN(lane, mask)
        result.lanes |= (uint32_t)((warp->members[lane] & warp->exchanging & registers->posted.lanes) != 0) << lane;
    Operands operands = insn_operands(insn);
    for (int i = 0; i < operands.result_count; i++)
        register_taint_set(registers, operands.results[i], result, mask);
}

// The lanes in which a defined operand settles the result alone, as a false one does for "and".
static uint32_t lanes_settled_by(const RegisterTaint *registers, const Warp *warp, const Insn *insn, uint32_t row) {
    const char *opcode = insn->source->opcode;
    uint32_t lanes = 0;
    if (text_is(opcode, "and.pred") || text_is(opcode, "or.pred")) {
        lanes = opcode[0] == 'o' ? *row32(warp, row) : ~*row32(warp, row);
    } else if (text_word_index("and.b16 and.b32 mul.lo.s32 mad.lo.s32", opcode) >= 0 ||
               (!registers->may_be_nan && text_word_index("mul.f32 fma.rn.f32", opcode) >= 0)) {
        EACH_LANE(lane)
            lanes |= (uint32_t)(row32(warp, row)[lane] == 0) << lane;
    }
    return lanes & ~taint_of(registers, row).lanes;
}

// It puts parts side by side. Where one has a value, the other may well be dropped later.
static bool packs(const Insn *insn) {
    const PtxStatement *statement = insn->source;
    return statement_is(statement, "prmt bfi") ||
           (statement_is(statement, "mov") && statement->operands[statement->operand_count - 1].kind == PTX_LIST);
}

static Taint result_of(const RegisterTaint *registers, const Warp *warp, const Insn *insn, const Operands *operands) {
    Taint taints[2] = {{0}}, result = {0};
    for (int i = 0; i < 2 && i < operands->source_count; i++)
        taints[i] = taint_of(registers, operands->sources[i]);
    if ((taints[0].lanes | taints[1].lanes) && insn_is(insn, "selp") && insn->op[3] != ROW_TRUE &&
        insn->op[3] != ROW_ZERO) {
        taints[0].lanes &= *row32(warp, insn->op[3]);
        taints[1].lanes &= ~*row32(warp, insn->op[3]);
    } else if (taints[0].lanes | taints[1].lanes) {
        taints[0].lanes &= ~lanes_settled_by(registers, warp, insn, insn->op[2]);
        taints[1].lanes &= ~lanes_settled_by(registers, warp, insn, insn->op[1]);
    }
    for (int i = 0; i < operands->source_count; i++)
        result = either(result, i < 2 ? taints[i] : taint_of(registers, operands->sources[i]));
    for (int i = 0; result.lanes && i < 2 && packs(insn); i++)
        result.lanes &= operands->sources[i] == ROW_ZERO ? ALL_LANES : taints[i].lanes;
    if (result.lanes && result.kind == TAINT_PART && !statement_is(insn->source, "mov ld"))
        result.kind = TAINT_VALUE;
    return result;
}

// Where the ways of a branch meet again, if all that they do is compute values; or NULL.
static const Insn *end_of_choice(const Insn *branch) {
    const Insn *end = branch + 1;
    for (const Insn *insn = branch; insn < end; insn++) {
        if (insn->role == ROLE_BRANCH ? insn->jump <= 0 : insn->role != ROLE_VALUE && insn->role != ROLE_NONE)
            return NULL;
        if (insn->role == ROLE_BRANCH && insn + insn->jump > end)
            end = insn + insn->jump;
    }
    return end;
}

// Such a branch is a selp by other means: whichever way a lane takes, what either way computes is undefined.
static bool guess(RegisterTaint *registers, const Insn *branch, Taint taint) {
    const Insn *end = end_of_choice(branch);
    if (!end)
        return false;
    for (const Insn *insn = branch; insn < end; insn++)
        if (insn->role == ROLE_VALUE)
            register_taint_set(registers, insn->op[0], taint, taint.lanes);
    if (!registers->guessing.lanes || end > registers->guessing_until)
        registers->guessing_until = end;
    registers->guessing = either(registers->guessing, taint);
    return true;
}

void register_taint_step(RegisterTaint *registers, const Warp *warp, const Insn *insn, TaintUse *use, void *context) {
    if (insn >= registers->guessing_until)
        registers->guessing.lanes &= ~warp->active;
    Taint guard = only(taint_of(registers, insn->guard), warp->active), sources = {0};
    uint32_t mask = (warp->active & (*row32(warp, insn->guard) ^ insn->guard_flip)) | guard.lanes;
    Operands operands = insn_operands(insn);
    if (insn->role == ROLE_VALUE)
        sources = either(result_of(registers, warp, insn, &operands), registers->guessing);
    for (int i = 0; insn->role != ROLE_VALUE && i < operands.source_count; i++)
        sources = either(sources, taint_of(registers, operands.sources[i]));
    sources = either(only(sources, mask), guard);
    Taint address = insn_accesses(insn) ? only(taint_of(registers, insn->op[ADDRESS_OPERAND]), mask) : (Taint){0};
    if (address.lanes)
        use(context, warp, insn, address, TAINT_ADDRESSES, false);
    switch ((Role)insn->role) {
    case ROLE_EXCHANGE:
        registers->posted = either(only(registers->posted, ~mask), only(taint_of(registers, insn->op[1]), mask));
        return;
    case ROLE_STORE:
    case ROLE_ATOMIC:
        if (sources.lanes)
            use(context, warp, insn, sources, TAINT_STORES, insn->role == ROLE_STORE && !guard.lanes);
        break;
    case ROLE_BRANCH:
        if (sources.lanes && !guess(registers, insn, sources))
            use(context, warp, insn, sources, TAINT_BRANCHES, false);
        break;
    case ROLE_BARRIER:
    case ROLE_CALL:
    case ROLE_LEAVE:
        if (sources.lanes)
            use(context, warp, insn, sources, TAINT_ACTS, false);
        break;
    default: break;
    }
    for (int i = 0; i < operands.result_count; i++)
        register_taint_set(
            registers, operands.results[i],
            insn->role == ROLE_VALUE || (insn->role == ROLE_PRODUCT && registers->follows_products) ? sources : guard,
            mask);
}

void register_taint_free(RegisterTaint *registers) {
    free(registers->rows);
}
