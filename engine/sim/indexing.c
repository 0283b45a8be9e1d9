#include "sim/indexing.h"

#include "sim/fault.h"
#include "sim/operands.h"

enum { MOST_STEPS = 12, MOST_TERMS = 64, LARGEST_ELEMENT = 256, LARGEST_SHIFT = 32 };

typedef struct {
    const Warp *warp;
    uint32_t lane;
    const SimProgram *program;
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

// The size of the kernel's parameter that the row holds, or 0.
static unsigned parameter_size(const Walk *walk, const Insn *user, uint32_t row) {
    const SimProgram *program = walk->program;
    for (const Preset *preset = program->presets; preset < program->presets + program->preset_count; preset++)
        if (preset->row == row)
            return preset->kind == PRESET_PARAMETER ? ptx_type_size(preset->type) : 0;
    const Insn *insn = insn_writing(walk->code, user, row);
    return insn && insn->role == ROLE_VALUE && statement_is(insn->source, "ld mov cvt")
               ? parameter_size(walk, insn, insn->op[1])
               : 0;
}

static void look_for_pitch(Walk *walk, const Insn *insn, int source, uint64_t scale) {
    uint64_t factor = factor_of(walk, insn, source);
    unsigned size = parameter_size(walk, insn, insn->op[source]);
    uint64_t pitch = walk->region ? walk->region->pitch : 0, stride = factor * scale;
    PitchUse use = !pitch || !scale                                               ? PITCH_UNKNOWN
                   : stride == pitch                                              ? PITCH_RIGHT
                   : factor == pitch                                              ? PITCH_IN_ELEMENTS
                   : size && size < 4 && (factor ^ pitch) % (1U << 8 * size) == 0 ? PITCH_NARROWED
                   : stride == walk->region->row_bytes                            ? PITCH_IS_WIDTH
                   : stride > walk->region->row_bytes && stride < pitch && pitch - stride < LARGEST_ELEMENT
                       ? PITCH_TRUNCATED
                       : PITCH_UNKNOWN;
    if (use > walk->found.pitch_use) {
        walk->found.pitch_use = use;
        walk->found.stride = stride;
    }
}

// An index that has overflowed is still negative after a division. One by a constant is a shift or a high product.
// Unsigned hashes overflow on purpose, and are not followed.
static bool divides_negative(const Walk *walk, const Insn *insn) {
    return insn && insn->role == ROLE_VALUE && statement_is(insn->source, "div rem shr mul.hi") &&
           (text_ends(insn->source->opcode, "s32") || text_ends(insn->source->opcode, "64")) &&
           source_value(walk, insn, 1) < 0;
}

// The row goes into the address `scale` times, or with 0, by way of a division.
static void follow(Walk *walk, const Insn *user, uint32_t row, uint64_t scale, bool is_signed, int steps) {
    const Insn *insn =
        steps && row >= FIRST_FREE_ROW && walk->term_count < MOST_TERMS ? insn_writing(walk->code, user, row) : NULL;
    if (!insn || insn->role != ROLE_VALUE || insn_is(insn, "ld") || strstr(insn->source->opcode, ".f"))
        return;
    walk->terms[walk->term_count++] = row;
    // The compiler gives a 64-bit division a second way, for small values.
    const Insn *division = insn_is(insn, "cvt.u64.u32") ? insn_writing(walk->code, insn, row) : insn;
    if (divides_negative(walk, division)) {
        follow(walk, division, division->op[1], 0, true, steps - 1);
        return;
    }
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
            look_for_pitch(walk, insn, source, scale);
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
    const SimProgram *program = warp->executor->launch->program;
    Walk walk = {warp, lane, program, program->code, region, .found.pitch = region ? region->pitch : 0};
    if (insn_accesses(access))
        follow(&walk, access, access->op[ADDRESS_OPERAND], 1, true, MOST_STEPS);
    walk.found.test = test_before(&walk, access);
    return walk.found;
}

bool indexing_advise_pitch(Finding *finding, Indexing indexing) {
    if (!indexing_mistakes_pitch(indexing))
        return false;
    if (indexing.pitch_use == PITCH_NARROWED) {
        FINDING_SAY(finding,
                    "%s " M_("The pitch is %s bytes, which does not fit the char or short that holds it in the kernel, "
                             "so it is truncated. Keep it in a size_t."),
                    label_count(indexing.pitch).text);
        return true;
    }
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
