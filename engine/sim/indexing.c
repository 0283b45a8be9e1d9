#include "sim/indexing.h"

#include "sim/fault.h"
#include "sim/operands.h"

enum { MOST_STEPS = 10, MOST_TERMS = 64, LARGEST_ELEMENT = 256, LARGEST_SHIFT = 32 };

typedef struct {
    const Warp *warp;
    uint32_t lane;
    const Insn *code;
    const SimRegion *region;
    uint32_t terms[MOST_TERMS]; // the rows that go into the address
    int term_count;
    Indexing found;
} Walk;

static int64_t source_value(const Walk *walk, const Insn *insn, int source) {
    bool is_wide = text_ends(insn->source->opcode, "64") ? !(source == 2 && insn_is(insn, "shl"))
                                                         : source == 3 && insn_is(insn, "mad.wide");
    return is_wide ? (int64_t)row64(walk->warp, insn->op[source])[walk->lane]
                   : (int32_t)row32(walk->warp, insn->op[source])[walk->lane];
}

static bool is_literal(const Insn *insn, int source) {
    return source < insn->source->operand_count && insn->source->operands[source].kind == PTX_INTEGER;
}

static uint64_t factor_of(const Walk *walk, const Insn *insn, int source) {
    uint64_t value = (uint64_t)source_value(walk, insn, source);
    return source == 2 && insn_is(insn, "shl") ? 1ULL << value % LARGEST_SHIFT : value;
}

// A register may have been written again since, so the result must still be the true one's low half.
static void look_for_overflow(Walk *walk, const Insn *insn, bool is_signed) {
    int64_t a = source_value(walk, insn, 1), b = (int64_t)factor_of(walk, insn, 2);
    int64_t exact = insn_is(insn, "add") ? a + b : a * b + (insn_is(insn, "mad") ? source_value(walk, insn, 3) : 0);
    if (exact > (is_signed ? INT32_MAX : (int64_t)UINT32_MAX) &&
        (uint32_t)exact == row32(walk->warp, insn->op[0])[walk->lane]) {
        walk->found.overflow = insn;
        walk->found.true_value = exact;
    }
}

static void look_for_pitch(Walk *walk, uint64_t factor, uint64_t scale) {
    uint64_t pitch = walk->region ? walk->region->pitch : 0, stride = factor * scale;
    PitchUse use = !pitch                              ? PITCH_UNKNOWN
                   : stride == pitch                   ? PITCH_RIGHT
                   : factor == pitch                   ? PITCH_IN_ELEMENTS
                   : stride == walk->region->row_bytes ? PITCH_IS_WIDTH
                   : stride > walk->region->row_bytes && stride < pitch && pitch - stride < LARGEST_ELEMENT
                       ? PITCH_TRUNCATED
                       : PITCH_UNKNOWN;
    if (use > walk->found.pitch_use) {
        walk->found.pitch_use = use;
        walk->found.stride = stride;
    }
}

// The row goes into the address `scale` times.
static void follow(Walk *walk, const Insn *user, uint32_t row, uint64_t scale, bool is_signed, int steps) {
    const Insn *insn =
        steps && row >= FIRST_FREE_ROW && walk->term_count < MOST_TERMS ? insn_writing(walk->code, user, row) : NULL;
    if (!insn || insn->role != ROLE_VALUE || insn_is(insn, "ld") || strstr(insn->source->opcode, ".f"))
        return;
    walk->terms[walk->term_count++] = row;
    bool multiplies = statement_is(insn->source, "mul.lo mul.wide mad.lo mad.wide shl"),
         adds = statement_is(insn->source, "add");
    bool widens = insn_is(insn, "cvt.") || strstr(insn->source->opcode, ".wide");
    if (!multiplies && !adds && !statement_is(insn->source, "mov cvt cvta sub"))
        return;
    if ((multiplies || adds) && !widens && text_ends(insn->source->opcode, "32"))
        look_for_overflow(walk, insn, is_signed);
    is_signed = widens ? text_ends(insn->source->opcode, "s32") : is_signed;
    for (int source = 1; source < insn->source->operand_count && source <= 3; source++) {
        bool is_factor = multiplies && source < 3;
        if (is_factor && !is_literal(insn, 3 - source))
            look_for_pitch(walk, factor_of(walk, insn, source), scale);
        follow(walk, insn, insn->op[source],
               is_factor && is_literal(insn, 3 - source) ? scale * factor_of(walk, insn, 3 - source) : scale, is_signed,
               steps - 1);
    }
}

static const Insn *test_before(const Walk *walk, const Insn *access) {
    for (const Insn *insn = access; insn > walk->code;) {
        if ((--insn)->role != ROLE_VALUE || !statement_is(insn->source, "setp.lt setp.le setp.gt setp.ge"))
            continue;
        for (int i = 0; i < walk->term_count; i++)
            if (insn->op[1] == walk->terms[i] || insn->op[2] == walk->terms[i])
                return insn;
    }
    return NULL;
}

Indexing indexing_of(const Warp *warp, const Insn *access, uint32_t lane, const SimRegion *region) {
    address_compute(warp, access, 1U << lane);
    Walk walk = {warp, lane, warp->executor->launch->program->code, region, .found.pitch = region ? region->pitch : 0};
    if (insn_accesses(access))
        follow(&walk, access, access->op[ADDRESS_OPERAND], 1, true, MOST_STEPS);
    walk.found.test = test_before(&walk, access);
    return walk.found;
}

bool indexing_advise_pitch(Finding *finding, Indexing indexing) {
    if (!indexing_mistakes_pitch(indexing))
        return false;
    FINDING_SAY(finding,
                "%s " M_("The pitch is %s bytes, but the kernel goes %s bytes from one row to the next.") " %s " M_(
                    "Count in bytes: row y begins at (char *)pointer + y * pitch."),
                label_count(indexing.pitch).text, label_count(indexing.stride).text,
                indexing.pitch_use == PITCH_TRUNCATED
                    ? M_("The pitch is no multiple of the element's size, so dividing it by that size truncates it.")
                : indexing.pitch_use == PITCH_IS_WIDTH ? M_("That is the width of a row without its padding.")
                                                       : M_("It takes the pitch for a number of elements."));
    return true;
}
