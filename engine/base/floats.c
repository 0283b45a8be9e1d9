#include "base/floats.h"

#include <fenv.h>
#include <math.h>
#include <stdbool.h>

enum { DOUBLE_MANTISSA = 52, DOUBLE_BIAS = 1023, BFLOAT_MANTISSA = 7, SIGN = 0x8000, MAGNITUDE = 0x7fff };

static int bias_of(int mantissa) {
    return (1 << (14 - mantissa)) - 1;
}

static double power_of_two(int exponent) {
    return double_of_bits((uint64_t)(exponent + DOUBLE_BIAS) << DOUBLE_MANTISSA);
}

static inline double to_real(uint16_t bits, int mantissa) {
    int exponent = (bits & MAGNITUDE) >> mantissa, fraction = bits & ((1 << mantissa) - 1), bias = bias_of(mantissa);
    double special = double_of_bits(bits_of_double(INFINITY) | (uint64_t)fraction << (DOUBLE_MANTISSA - mantissa));
    double magnitude = exponent == 2 * bias + 1 ? (fraction ? quieted(special) : special)
                       : exponent == 0          ? fraction * power_of_two(1 - bias - mantissa)
                                       : (fraction + (1 << mantissa)) * power_of_two(exponent - bias - mantissa);
    return bits & SIGN ? -magnitude : magnitude;
}

static uint16_t from_real(double value, int mantissa) {
    if (isnan(value))
        return MAGNITUDE;
    int bias = bias_of(mantissa), infinity = (2 * bias + 1) << mantissa, sign = signbit(value) ? SIGN : 0;
    if (isinf(value))
        return (uint16_t)(sign | infinity);
    int exponent = value == 0 || ilogb(value) < 1 - bias ? 1 - bias : ilogb(value);
    // A carry out of the rounded mantissa lands in the exponent, where it belongs.
    int bits = ((exponent + bias - 1) << mantissa) + (int)fabs(nearbyint(ldexp(value, mantissa - exponent)));
    if (bits >= infinity) {
        bool stays_finite = fegetround() == FE_TOWARDZERO || fegetround() == (sign ? FE_UPWARD : FE_DOWNWARD);
        bits = infinity - stays_finite;
    }
    return (uint16_t)(sign | bits);
}

double half_to_real(uint16_t bits) {
    return to_real(bits, HALF_MANTISSA);
}

uint16_t half_from_real(double value) {
    return from_real(value, HALF_MANTISSA);
}

uint16_t half_keeping_nan(double value) {
    if (!isnan(value))
        return half_from_real(value);
    // The exponent's low bits, all set, come along with the top of the mantissa.
    uint64_t magnitude = bits_of_double(quieted(value)) >> (DOUBLE_MANTISSA - HALF_MANTISSA) & MAGNITUDE;
    return (uint16_t)(magnitude | (signbit(value) ? SIGN : 0));
}

double bfloat_to_real(uint16_t bits) {
    return to_real(bits, BFLOAT_MANTISSA);
}

uint16_t bfloat_from_real(double value) {
    return from_real(value, BFLOAT_MANTISSA);
}
