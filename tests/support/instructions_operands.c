// The operands of a form: every combination of the sharpest edge values, and then draws from all of them and at random.
// Any change here changes the answers, so they must be recorded anew.
#include "sim/modifiers.h"
#include "sim/number.h"
#include "tests/support/instructions.h"

enum { EDGES = 128 };

static uint64_t integer_edge(unsigned bits, unsigned index) {
    // Small values double as shift counts, bit positions and byte selectors.
    static const uint64_t plain[] = {2,      7,        8,          15,          16, 17,   24,   33,    63,
                                     64,     65,       3,          4,           5,  127,  128,  255,   256,
                                     0x7fff, 0x800000, 0x80008000, 0x100000000, -3, -128, -129, -32769};
    uint64_t top = (uint64_t)1 << (bits - 1);
    const uint64_t first[] = {0, 1, UINT64_MAX, top, top - 1, 0x9e3779b97f4a7c15, 31, 32, top + 1, UINT64_MAX - 1};
    if (index < COUNT_OF(first))
        return first[index];
    index -= COUNT_OF(first);
    if (index < COUNT_OF(plain))
        return plain[index];
    // Ties, and their neighbours, for conversions to floats of 11, 24 and 53 bits.
    static const unsigned ties[][2] = {{11, 11}, {15, 11}, {24, 24}, {30, 24}, {31, 24}, {53, 53}, {62, 24}, {63, 53}};
    index -= COUNT_OF(plain);
    const unsigned *tie = ties[index / 12 % COUNT_OF(ties)];
    uint64_t half_step = (uint64_t)1 << (tie[0] - tie[1]);
    uint64_t value = ((uint64_t)1 << tie[0]) + (index / 6 % 2 ? 3 : 1) * half_step + index % 3 - 1;
    return index / 3 % 2 ? 0 - value : value;
}

static unsigned mantissa_bits(PtxType type) {
    return type == PTX_f64 ? 52 : type == PTX_f32 ? 23 : type == PTX_bf16 ? 7 : 10;
}

static uint64_t encoded(PtxType type, double value) {
    return type == PTX_f64    ? bits_of_double(value)
           : type == PTX_f32  ? bits_of_float((float)value)
           : type == PTX_bf16 ? bfloat_from_real(value)
                              : half_from_real(value);
}

static uint64_t real_magnitude(PtxType type, unsigned index) {
    // The limits of the integer types and of the narrower floats, ties near them, and angles.
    static const double plain[] = {0.5,
                                   1.5,
                                   2.5,
                                   3,
                                   0.1,
                                   2,
                                   10,
                                   126.5,
                                   127.5,
                                   128.5,
                                   149,
                                   255.5,
                                   256,
                                   32767.5,
                                   32768.5,
                                   65504,
                                   65519,
                                   65520,
                                   65535.5,
                                   65536,
                                   0x1p23 - .5,
                                   0x1p31 - 128,
                                   0x1p31 - .5,
                                   0x1p31,
                                   0x1p32 - 256,
                                   0x1p32 - .5,
                                   0x1p32,
                                   0x1p52 - .5,
                                   0x1p63 - 0x1p39,
                                   0x1p63,
                                   0x1p64 - 0x1p40,
                                   0x1p64,
                                   0x1p126,
                                   0x1.000002p126,
                                   0x1p127,
                                   0x1.ffffffp127,
                                   0x1p-14,
                                   0x1.ffcp-15,
                                   0x1p-24,
                                   0x1p-25,
                                   0x1.8p-24,
                                   0x1p-126,
                                   0x1.fffffep-127,
                                   0x1.ffffffp-127,
                                   0x1p-149,
                                   0x1p-150,
                                   0x1.002p0,
                                   0x1.006p0,
                                   0x1.01p0,
                                   0x1.000001p0,
                                   M_PI_2,
                                   M_PI};
    _Static_assert(12 + COUNT_OF(plain) == EDGES / 2, "each magnitude is tried with both signs");
    uint64_t one = encoded(type, 1), infinity = encoded(type, INFINITY), normal = (uint64_t)1 << mantissa_bits(type);
    uint64_t quiet_nan = infinity + normal / 2 + 5, signalling_nan = infinity + normal / 4 + 1;
    uint64_t half_step_at_one = one - (mantissa_bits(type) + 1) * normal;
    const uint64_t first[] = {0,      one,     infinity,       quiet_nan, 1,          infinity - 1,
                              normal, one - 1, signalling_nan, one + 1,   normal - 1, half_step_at_one};
    return index < COUNT_OF(first) ? first[index] : encoded(type, plain[index - COUNT_OF(first)]);
}

static bool is_real(PtxType type) {
    return ptx_type_kind(type) == 'f' || type == PTX_bf16;
}

static uint64_t edge(PtxType type, unsigned index) {
    unsigned bits = 8 * ptx_type_size(type);
    if (type == PTX_pred)
        return index & 1;
    if (pair_half(type))
        return edge(pair_half(type), index) | edge(pair_half(type), index ^ 7) << 16;
    if (is_real(type))
        return real_magnitude(type, index / 2) | (uint64_t)(index & 1) << (bits - 1);
    return integer_edge(bits, index);
}

static uint64_t next_random(uint64_t *state) { // SplitMix64
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static uint64_t drawn(PtxType type, uint64_t *state) {
    if (pair_half(type)) {
        uint64_t low = drawn(pair_half(type), state) & 0xffff;
        return low | drawn(pair_half(type), state) << 16;
    }
    uint64_t kind = next_random(state) % 4, random = next_random(state);
    if (kind == 0 || type == PTX_pred)
        return edge(type, random % EDGES);
    if (kind == 1)
        return random;
    if (!is_real(type))
        return kind == 2 ? random % 72 : random >> next_random(state) % 64;
    // Of like size, so that sums cancel and round.
    uint64_t sign = random >> 63 << (8 * ptx_type_size(type) - 1);
    return sign | (encoded(type, 0.125) + random % ((uint64_t)8 << mantissa_bits(type)));
}

int form_operand_count(const Form *form) {
    int count = 0;
    while (count < FORM_OPERANDS && form->types[count + 1] != PTX_none)
        count++;
    return count;
}

void form_cases(const Form *form, Cases *cases) {
    static const struct {
        int side, combinations, count;
    } plans[] = {
        {EDGES, EDGES, 512}, {32, 32 * 32, 1536}, {16, 16 * 16 * 16, FORM_MOST_CASES}, {6, 6 * 6 * 6 * 6, 2560}};
    int operands = form_operand_count(form), side = plans[operands - 1].side;
    uint64_t state = 0;
    cases->count = plans[operands - 1].count;
    for (int o = 0, stride = 1; o < operands; o++, stride *= side) {
        PtxType type = form->types[o + 1];
        uint64_t mask = type == PTX_pred ? 1 : UINT64_MAX >> (64 - 8 * ptx_type_size(type)), edges[EDGES] = {0};
        for (int i = 0; i < side; i++)
            edges[i] = edge(type, (unsigned)i);
        for (int i = 0; i < cases->count; i++)
            cases->operands[i][o] =
                mask & (i < plans[operands - 1].combinations ? edges[i / stride % side] : drawn(type, &state));
    }
}
