// Integer arithmetic, bit operations and moves.
#include "sim/row_skeleton.h"

#include <stdlib.h>

typedef unsigned __int128 Wide;

static inline uint64_t low_bits(uint32_t count) {
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

static inline uint64_t reversed(uint64_t value) {
    value = (value >> 1 & 0x5555555555555555) | (value & 0x5555555555555555) << 1;
    value = (value >> 2 & 0x3333333333333333) | (value & 0x3333333333333333) << 2;
    return __builtin_bswap64((value >> 4 & 0x0f0f0f0f0f0f0f0f) | (value & 0x0f0f0f0f0f0f0f0f) << 4);
}

static inline int32_t highest_bit(uint64_t value) {
    return value ? 63 - __builtin_clzll(value) : -1;
}

static inline int32_t shift_to_top(uint64_t value, int bits) {
    return value ? bits - 1 - highest_bit(value) : -1;
}

static inline uint64_t unlike_sign(int64_t value) {
    return (uint64_t)(value < 0 ? ~value : value);
}

// `value` comes extended to 64 bits, so bits past the top of a signed one repeat its sign.
static inline uint64_t extracted(uint64_t value, uint32_t position, uint32_t length, bool is_signed) {
    uint64_t field = is_signed       ? (uint64_t)((int64_t)value >> (position > 63 ? 63 : position))
                     : position > 63 ? 0
                                     : value >> position;
    bool negative = is_signed && length && (field >> (length > 64 ? 63 : length - 1) & 1);
    return negative ? field | ~low_bits(length) : field & low_bits(length);
}

static inline uint64_t inserted(uint64_t field, uint64_t into, uint32_t position, uint32_t length) {
    if (position > 63)
        return into;
    uint64_t mask = low_bits(length) << position;
    return (into & ~mask) | (field << position & mask);
}

static inline uint32_t permuted(uint32_t a, uint32_t b, uint32_t selectors) {
    uint32_t result = 0;
    for (int i = 0; i < 4; i++, selectors >>= 4) {
        uint32_t byte = ((uint64_t)b << 32 | a) >> 8 * (selectors & 7) & 0xff;
        result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static inline uint32_t by_truth_table(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
    uint32_t result = 0;
    for (int i = 0; i < 8; i++)
        result |= (0 - (table >> i & 1)) & (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c);
    return result;
}

static inline int64_t part(uint32_t word, int index, int bits, bool is_signed) {
    uint32_t top = word << (32 - bits * (index + 1));
    return is_signed ? (int64_t)((int32_t)top >> (32 - bits)) : (int64_t)(top >> (32 - bits));
}

// Of the 4 bytes or the 2 halves of `a`, with bytes of `b`.
static inline uint32_t dot(uint32_t a, bool a_signed, uint32_t b, bool b_signed, int count) {
    int64_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += part(a, i, 32 / count, a_signed) * part(b, i, 8, b_signed);
    return (uint32_t)sum;
}

static inline uint32_t byte_distances(uint32_t a, uint32_t b) {
    uint32_t result = 0;
    for (int i = 0; i < 4; i++)
        result |= (uint32_t)labs(part(a, i, 8, false) - part(b, i, 8, false)) << 8 * i;
    return result;
}

static inline uint32_t nth_set_bit(uint32_t mask, uint32_t base, int32_t offset) {
    if (offset == INT32_MIN) // an H100's answer, whatever the mask
        return 0;
    if (offset == 0)
        return base < 32 && (mask >> base & 1) ? base : UINT32_MAX;
    int64_t left = offset < 0 ? -(int64_t)offset : offset;
    for (uint32_t position = base; position < 32; position += offset < 0 ? UINT32_MAX : 1)
        if ((mask >> position & 1) && --left == 0)
            return position;
    return UINT32_MAX;
}

static inline int32_t clamped(int64_t value) {
    return value > INT32_MAX ? INT32_MAX : value < INT32_MIN ? INT32_MIN : (int32_t)value;
}

static inline int64_t product_24(uint32_t a, uint32_t b, bool is_signed) {
    return part(a, 0, 24, is_signed) * part(b, 0, 24, is_signed);
}

// Predicates are whole words already.
#define LOGIC(name, expression)                                                                                        \
    static const Insn *name(Warp *warp, const Insn *insn, uint32_t mask) {                                             \
        uint32_t a = *row32(warp, insn->op[1]), b = *row32(warp, insn->op[2]);                                         \
        (void)b;                                                                                                       \
        set_predicate(warp, insn->op[0], expression, mask);                                                            \
        return insn + 1;                                                                                               \
    }
LOGIC(and_pred, (a & b))
LOGIC(or_pred, a | b)
LOGIC(xor_pred, a ^ b)
LOGIC(not_pred, ~a)
LOGIC(mov_pred, a)

#define ROW4 ROW_HANDLER
#include "sim/rows_integer.def"
#undef ROW4

#define ROW4 ROW_ENTRY
const Row integer_rows[] = {
#include "sim/rows_integer.def"
    {"and.pred", and_pred, {PTX_pred, PTX_pred, PTX_pred}}, {"or.pred", or_pred, {PTX_pred, PTX_pred, PTX_pred}},
    {"xor.pred", xor_pred, {PTX_pred, PTX_pred, PTX_pred}}, {"not.pred", not_pred, {PTX_pred, PTX_pred}},
    {"mov.pred", mov_pred, {PTX_pred, PTX_pred}},           {0}};
