#include "sim/number.h"

#include <fenv.h>
#include <stdbool.h>

enum { DOUBLE_MANTISSA = 52, HALF_MANTISSA = 10, BFLOAT_MANTISSA = 7, SIGN = 0x8000, MAGNITUDE = 0x7fff };

static int bias_of(int mantissa) {
    return (1 << (14 - mantissa)) - 1;
}

static double to_real(uint16_t bits, int mantissa) {
    int exponent = (bits & MAGNITUDE) >> mantissa, fraction = bits & ((1 << mantissa) - 1), bias = bias_of(mantissa);
    double special = double_of_bits(bits_of_double(INFINITY) | (uint64_t)fraction << (DOUBLE_MANTISSA - mantissa));
    double magnitude = exponent == 2 * bias + 1 ? (fraction ? quieted(special) : special)
                       : exponent == 0          ? ldexp(fraction, 1 - bias - mantissa)
                                                : ldexp(fraction + (1 << mantissa), exponent - bias - mantissa);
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

// To the nearest value with so many bits of mantissa, in the current rounding mode.
static double shortened(double value, int mantissa, int least_exponent) {
    int exponent = value == 0 || ilogb(value) < least_exponent ? least_exponent : ilogb(value);
    return ldexp(nearbyint(ldexp(value, mantissa - exponent)), exponent - mantissa);
}

uint32_t tf32_from_real(double value) {
    return isnan(value) ? 0x7fffe000
                        : bits_of_float((float)(isinf(value) ? value : shortened(value, HALF_MANTISSA, -126)));
}

// It is a half with other limits: its exponent is less by 8, and the highest one has numbers too.
double e4m3_to_real(uint8_t bits) {
    return (bits & 0x7f) == 0x7f ? NAN : 256 * half_to_real((uint16_t)((bits & 0x80) << 8 | (bits & 0x7f) << 7));
}

uint8_t e4m3_from_real(double value) {
    if (isnan(value))
        return 0x7f;
    return (uint8_t)((signbit(value) ? 0x80 : 0) | half_from_real(shortened(fmin(fabs(value), 448), 3, -6) / 256) >> 7);
}

uint8_t e5m2_from_real(double value) {
    return isnan(value) ? 0x7f : half_from_real(shortened(copysign(fmin(fabs(value), 57344), value), 2, -14)) >> 8;
}

double sticky_sum(double a, double b) {
    double sum = a + b, b_part = sum - a, lost = (a - (sum - b_part)) + (b - b_part);
    bool stays = !isfinite(sum) || lost == 0 || bits_of_double(sum) & 1;
    return stays ? sum : nextafter(sum, copysign(INFINITY, lost));
}
