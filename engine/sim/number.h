// Floating-point formats as a GPU treats them.
#pragma once
#include "base/floats.h"

#include <math.h>

// Single-precision arithmetic has one NaN, and it prints as "nan" where the CPU's would print as "-nan".
static inline float canonical(float value) {
    return value != value ? float_of_bits(0x7fffffff) : value;
}

static inline float flushed(float value) {
    uint32_t bits = bits_of_float(value);
    return float_of_bits(bits & 0x7f800000 ? bits : bits & 0x80000000);
}

// .ftz asks whether a result would be subnormal if exponents had no lower limit. That catches a few which round up to
// the smallest normal number. `doubled` is the same operation scaled by 2, where it rounds with all its digits.
static inline float unless_tiny(float result, float doubled) {
    uint32_t bits = bits_of_float(result), tiny = (fabsf(result) == 0x1p-126F) & (fabsf(doubled) < 0x1p-125F);
    return float_of_bits(bits & ~(tiny << 23));
}

// A tf32 is a float whose last 13 bits do not count. The 8-bit formats round to nearest, and never to an infinity.
uint32_t tf32_from_real(double value);
double e4m3_to_real(uint8_t bits);
uint8_t e4m3_from_real(double value);
uint8_t e5m2_from_real(double value);
static inline double e5m2_to_real(uint8_t bits) {
    return half_to_real((uint16_t)(bits << 8));
}

// A sum whose last bit is set if it is inexact, so that rounding it again to a narrow format gives what one rounding
// would.
double sticky_sum(double a, double b);

// A NaN loses to a number, and -0 is below +0.
#define REAL_MIN(a, b) ((b) != (b) || (a) < (b) || ((a) == (b) && signbit(a)) ? (a) : (b))
#define REAL_MAX(a, b) ((b) != (b) || (a) > (b) || ((a) == (b) && !signbit(a)) ? (a) : (b))
#define SATURATED(a) ((a) > 0 ? ((a) < 1 ? (a) : 1) : 0)
