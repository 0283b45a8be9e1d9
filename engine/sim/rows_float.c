// Floating-point arithmetic. The .approx instructions are computed exactly, which is within what each promises.
#include "sim/row_skeleton.h"

#define ON_HALVES(name, expression)                                                                                    \
    static double real_##name(double a, double b, double c) {                                                          \
        (void)b, (void)c;                                                                                              \
        return expression;                                                                                             \
    }
#define HALF_FLUSHED(a) (fabs(a) < 0x1p-14 ? copysign(0, a) : (a))

ON_HALVES(sub, a - b)
ON_HALVES(mul, (a * b))
ON_HALVES(fma, fma(a, b, c))
ON_HALVES(neg, -a)
ON_HALVES(abs, fabs(a))
ON_HALVES(ex2, exp2(a))
ON_HALVES(tanh, tanh(a))
ON_HALVES(flush, HALF_FLUSHED(a))
ON_HALVES(saturate, SATURATED(a))

#define ROW4 ROW_HANDLER
#include "sim/rows_float.def"
#undef ROW4

#define ROW4 ROW_ENTRY
const Row float_rows[] = {
#include "sim/rows_float.def"
    {0}};
