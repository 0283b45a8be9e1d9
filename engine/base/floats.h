// The bits of floating-point numbers, and the 16-bit formats that C lacks.
#pragma once
#include <stdint.h>
#include <string.h>

static inline float float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
static inline uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
static inline double double_of_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
static inline uint64_t bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double quieted(double nan) {
    return double_of_bits(bits_of_double(nan) | (uint64_t)1 << 51);
}

enum { HALF_MANTISSA = 10 };

// The 16-bit formats are computed in double precision, and rounded once in the current rounding mode.
double half_to_real(uint16_t bits);
uint16_t half_from_real(double value);
uint16_t half_keeping_nan(double value);
double bfloat_to_real(uint16_t bits);
uint16_t bfloat_from_real(double value);
