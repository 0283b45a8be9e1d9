#include "sim/number.h"

#include <stdbool.h>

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
