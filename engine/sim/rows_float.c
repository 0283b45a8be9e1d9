// Floating-point arithmetic. The .approx instructions are computed exactly, which is within what each promises.
#include "sim/row_skeleton.h"

// See unless_tiny. Halves only round to nearest, so the limit is a constant.
static inline double half_unless_tiny(double exact) {
    return fabs(exact) < 0x1.ffep-15 ? copysign(0, exact) : exact;
}

// The approximations of doubles with .ftz yield 32 bits, and have a NaN of their own.
static inline double upper_word(double value) {
    return double_of_bits((value != value ? INT64_MAX : bits_of_double(value)) >> 32 << 32);
}

// div.approx multiplies by the reciprocal, and takes a subnormal one for zero.
static inline float fast_divisor(float value) {
    return fabsf(value) > 0x1p126F ? copysignf(INFINITY, value) : value;
}

#define ROW4 ROW_HANDLER
#include "sim/rows_float.def"
#undef ROW4

#define ROW4 ROW_ENTRY
const Row float_rows[] = {
#include "sim/rows_float.def"
    {0}};
