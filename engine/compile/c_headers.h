// NVRTC has printf, assert and the math functions built in, but none of C's headers. These stand in for the ones that
// kernels are usually written with.
#pragma once

#define STDINT_H                                                                                                       \
    "typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long long int64_t;\n"             \
    "typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t;\n"                     \
    "typedef unsigned long long uint64_t; typedef int64_t intptr_t; typedef uint64_t uintptr_t;\n"                     \
    "#define INT32_MAX 2147483647\n#define INT32_MIN (-INT32_MAX - 1)\n#define UINT32_MAX 4294967295U\n"
#define LIMITS_H "#define INT_MAX 2147483647\n#define INT_MIN (-INT_MAX - 1)\n#define UINT_MAX 4294967295U\n"
#define FLOAT_H                                                                                                        \
    "#define FLT_MAX 0x1.fffffep127f\n#define FLT_MIN 0x1p-126f\n#define FLT_EPSILON 0x1p-23f\n"                       \
    "#define DBL_MAX 0x1.fffffffffffffp1023\n#define DBL_MIN 0x1p-1022\n#define DBL_EPSILON 0x1p-52\n"
#define MATH_H                                                                                                         \
    "#define INFINITY __int_as_float(0x7f800000)\n#define NAN __int_as_float(0x7fc00000)\n"                            \
    "#define M_PI 3.14159265358979323846\n"

// Each is known as <name.h> and as <cname>.
#define C_HEADERS(X)                                                                                                   \
    X(stdint, STDINT_H)                                                                                                \
    X(limits, LIMITS_H) X(float, FLOAT_H) X(math, MATH_H) X(stdio, "") X(stdlib, "") X(stddef, "") X(assert, "")
