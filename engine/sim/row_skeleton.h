// What every row's handler has in common: a loop over the 32 lanes that the compiler turns into vector instructions.
// Inactive lanes are computed too and then dropped, so an expression must be harmless on any input.
#pragma once
#include "sim/number.h"
#include "sim/rows.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
// A type's value in C, the word that a row keeps it in, and the way from each to the other.
#define LANE_TYPE(name, Value, bits, decoded, encoded)                                                                 \
    typedef Value name##_value;                                                                                        \
    typedef uint##bits##_t name##_word;                                                                                \
    ALWAYS_INLINE Value name##_get(const void *row, int lane) {                                                        \
        uint##bits##_t word = ((const uint##bits##_t *)row)[lane];                                                     \
        return (Value)(decoded);                                                                                       \
    }                                                                                                                  \
    ALWAYS_INLINE uint##bits##_t name##_encode(Value value) {                                                          \
        return (uint##bits##_t)(encoded);                                                                              \
    }                                                                                                                  \
    ALWAYS_INLINE uint##bits##_t *name##_place(Warp *warp, const Insn *insn, uint32_t mask, void *spare) {             \
        (void)spare;                                                                                                   \
        return row##bits(warp, mask == ALL_LANES ? insn->op[0] : ROW_DRAFT);                                           \
    }                                                                                                                  \
    ALWAYS_INLINE const Insn *name##_commit(Warp *warp, const Insn *insn, uint32_t mask, const void *values) {         \
        (void)values;                                                                                                  \
        return mask == ALL_LANES ? insn_after_leap(insn) : take_draft_##bits(warp, insn, mask);                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

LANE_TYPE(u8, uint8_t, 32, word, value)
LANE_TYPE(s8, int8_t, 32, word, value)
LANE_TYPE(u16, uint16_t, 32, word, value)
LANE_TYPE(s16, int16_t, 32, word, value)
LANE_TYPE(u32, uint32_t, 32, word, value)
LANE_TYPE(s32, int32_t, 32, word, value)
LANE_TYPE(u64, uint64_t, 64, word, value)
LANE_TYPE(s64, int64_t, 64, word, value)
LANE_TYPE(f16, double, 32, half_to_real((uint16_t)word), half_from_real(value))
LANE_TYPE(bf16, double, 32, bfloat_to_real((uint16_t)word), bfloat_from_real(value))
LANE_TYPE(e4m3, double, 32, e4m3_to_real((uint8_t)word), e4m3_from_real(value))
LANE_TYPE(e5m2, double, 32, e5m2_to_real((uint8_t)word), e5m2_from_real(value))
LANE_TYPE(tf32, double, 32, float_of_bits(word), tf32_from_real(value))
LANE_TYPE(f32, float, 32, float_of_bits(word), bits_of_float(canonical(value)))
LANE_TYPE(f64, double, 64, double_of_bits(word), bits_of_double(value))

// For the few conversions that carry a NaN's sign and payload across.
LANE_TYPE(raw_f16, double, 32, half_to_real((uint16_t)word), half_keeping_nan(value))
LANE_TYPE(raw_bf16, float, 32, float_of_bits(word << 16), bits_of_float(value) >> 16)
LANE_TYPE(raw_f32, float, 32, float_of_bits(word), bits_of_float(value))
LANE_TYPE(raw_tf32, uint32_t, 32, word, value)
#define PTX_raw_tf32 PTX_tf32
#define PTX_raw_f16 PTX_f16
#define PTX_raw_bf16 PTX_bf16
#define PTX_raw_f32 PTX_f32

typedef uint32_t pred_value, pred_word, none_value;
ALWAYS_INLINE uint32_t pred_get(const void *row, int lane) {
    return (*(const uint32_t *)row & lane_bits_32[lane]) != 0;
}
ALWAYS_INLINE uint32_t pred_encode(uint32_t value) {
    return 0 - value;
}
ALWAYS_INLINE uint32_t *pred_place(Warp *warp, const Insn *insn, uint32_t mask, uint32_t *spare) {
    (void)warp, (void)insn, (void)mask;
    return spare;
}
ALWAYS_INLINE const Insn *pred_commit(Warp *warp, const Insn *insn, uint32_t mask, const uint32_t *values) {
    uint32_t bits = 0;
    ALL_AT_ONCE(lane)
        bits |= values[lane] & lane_bits_32[lane];
    set_predicate(warp, insn->op[0], bits, mask);
    return insn_after_leap(insn);
}
#define none_get(row, lane) ((void)(row), 0)

// A whole warp's results go straight to their row, and those of a part of one to ROW_DRAFT first.
#define ROW_HANDLER(name, opcodes, R, A, B, C, D, expression)                                                          \
    VECTORISED static const Insn *name(Warp *warp, const Insn *insn, uint32_t mask) {                                  \
        const uint8_t *as = warp->rows + insn->op[1], *bs = warp->rows + insn->op[2], *cs = warp->rows + insn->op[3],  \
                      *ds = warp->rows + insn->op[4];                                                                  \
        R##_word spare[WARP_SIZE], *results = R##_place(warp, insn, mask, spare);                                      \
        ALL_AT_ONCE(lane) {                                                                                            \
            const A##_value a = A##_get(as, lane);                                                                     \
            const B##_value b = B##_get(bs, lane);                                                                     \
            const C##_value c = C##_get(cs, lane);                                                                     \
            const D##_value d = D##_get(ds, lane);                                                                     \
            (void)b, (void)c, (void)d;                                                                                 \
            results[lane] = R##_encode((R##_value)(expression));                                                       \
        }                                                                                                              \
        return R##_commit(warp, insn, mask, results);                                                                  \
    }

#define ROW_ENTRY(name, opcodes, R, A, B, C, D, expression)                                                            \
    {opcodes, name, {PTX_##R, PTX_##A, PTX_##B, PTX_##C, PTX_##D}},

// ROW4 is ROW_HANDLER while a .def file is read for the first time, and ROW_ENTRY the second time.
#define ROW1(name, opcodes, R, A, expression) ROW4(name, opcodes, R, A, none, none, none, expression)
#define ROW2(name, opcodes, R, A, B, expression) ROW4(name, opcodes, R, A, B, none, none, expression)
#define ROW3(name, opcodes, R, A, B, C, expression) ROW4(name, opcodes, R, A, B, C, none, expression)
