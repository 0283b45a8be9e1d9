// A tensor core multiplies exactly. It then aligns a block of products and the sum so far to the largest of them, cuts
// each off, adds them as integers, and cuts the result off too; a result of 16 bits is rounded to nearest.
#include "sim/product.h"
#include "sim/number.h"

enum { NO_EXPONENT = -4096, FLOAT_MANTISSA = 23, FLOAT_BIAS = 127, FURTHEST_SHIFT = 64, WIDE_FRACTION = 23 };

typedef struct {
    int exponent_bits, mantissa_bits, unused_bits;
} Format;

static Format format_of(PtxType type) {
    switch (type) {
    case PTX_f16: return (Format){5, 10, 0};
    case PTX_bf16: return (Format){8, 7, 0};
    case PTX_tf32: return (Format){8, 10, 13};
    case PTX_e4m3: return (Format){4, 3, 0};
    case PTX_e5m2: return (Format){5, 2, 0};
    default: return (Format){8, FLOAT_MANTISSA, 0};
    }
}

static double real_of(PtxType type, uint64_t bits) {
    switch (type) {
    case PTX_f16: return half_to_real((uint16_t)bits);
    case PTX_bf16: return bfloat_to_real((uint16_t)bits);
    case PTX_e4m3: return e4m3_to_real((uint8_t)bits);
    case PTX_e5m2: return e5m2_to_real((uint8_t)bits);
    default: return float_of_bits((uint32_t)bits & (type == PTX_tf32 ? ~0x1fffU : UINT32_MAX));
    }
}

// NOLINTBEGIN(clang-analyzer-core.*): it supposes shapes with no elements
// Into signed mantissas and exponents. True if an infinity or a NaN is among them.
VECTORISED static bool take_apart(PtxType type, const uint64_t *elements, int count, float *mantissas,
                                  int32_t *exponents) {
    const Format format = format_of(type);
    const uint32_t one = 1U << format.mantissa_bits, highest = (1U << format.exponent_bits) - 1;
    const uint32_t least_special = type == PTX_e4m3 ? highest * one + one - 1 : highest * one;
    const float unit = 1 / (float)one;
    uint32_t special = 0;
    for (int i = 0; i < count; i++) {
        uint32_t bits = (uint32_t)elements[i] >> format.unused_bits, magnitude = bits & ((highest + 1) * one - 1);
        uint32_t field = magnitude >> format.mantissa_bits, whole = (bits & (one - 1)) | (field ? one : 0);
        special |= magnitude >= least_special;
        mantissas[i] = float_of_bits(bits_of_float((float)(int32_t)whole * unit) | (uint32_t)(bits != magnitude) << 31);
        exponents[i] = whole ? (int32_t)(field + !field) - (int32_t)(highest / 2) : NO_EXPONENT;
    }
    return special;
}

ALWAYS_INLINE int32_t aligned(float mantissa, int32_t below, int32_t fraction_bits) {
    int32_t shift = below < FURTHEST_SHIFT ? below : FURTHEST_SHIFT;
    return (int32_t)(mantissa * float_of_bits((uint32_t)(FLOAT_BIAS + fraction_bits - shift) << FLOAT_MANTISSA));
}

static uint64_t encoded(const Product *product, double sum) {
    if (product->d.type == PTX_f16)
        return half_from_real(sum);
    float nearest = (float)sum;
    uint32_t bits = bits_of_float(nearest) - (fabs((double)nearest) > fabs(sum) && fabs(sum) < 0x1p128);
    return product->fraction_bits < WIDE_FRACTION ? bits & UINT32_MAX << (FLOAT_MANTISSA - product->fraction_bits)
                                                  : bits;
}

typedef struct {
    float a[MOST_A_ELEMENTS], b[MOST_B_ELEMENTS];
    int32_t a_exponents[MOST_A_ELEMENTS], b_exponents[MOST_B_ELEMENTS];
} Factors;

// One block of products, from `first` on, for one row of the result. `type` is that of the row as it comes.
VECTORISED static void add_block(const Product *product, const Factors *factors, int row, int first, PtxType type,
                                 uint64_t *results) {
    const int n = product->n, end = first + product->block, fraction_bits = product->fraction_bits;
    float c[MOST_PRODUCT_COLUMNS];
    int32_t c_exponents[MOST_PRODUCT_COLUMNS];
    take_apart(type, results, n, c, c_exponents);
    for (int column = 0; column < n; column += EIGHT) {
        int32_t top[EIGHT], sums[EIGHT] = {0};
        memcpy(top, c_exponents + column, sizeof top);
        for (int k = first; k < end; k++) {
            const int32_t own = factors->a_exponents[row * product->k + k],
                          *others = &factors->b_exponents[k * n + column];
            for (int i = 0; i < EIGHT; i++)
                top[i] = own + others[i] > top[i] ? own + others[i] : top[i];
        }
        for (int k = first; k < end; k++) {
            const int32_t own = factors->a_exponents[row * product->k + k],
                          *others = &factors->b_exponents[k * n + column];
            const float a = factors->a[row * product->k + k], *b = &factors->b[k * n + column];
            for (int i = 0; i < EIGHT; i++)
                sums[i] += aligned(a * b[i], top[i] - own - others[i], fraction_bits);
        }
        for (int i = 0; i < EIGHT; i++) {
            double sum = (double)sums[i] + aligned(c[column + i], top[i] - c_exponents[column + i], fraction_bits);
            double scale =
                top[i] < NO_EXPONENT / 2 ? 0 : double_of_bits((uint64_t)(1023 + top[i] - fraction_bits) << 52);
            results[column + i] = encoded(product, sum * scale);
        }
    }
}

// NOLINTEND(clang-analyzer-core.*)

// Where an infinity or a NaN takes part, it decides the result.
static void mend_special(const Product *product, const Matrices *matrices, int row, const uint64_t *before,
                         uint64_t *results) {
    for (int column = 0; column < product->n; column++) {
        double sum = 0;
        for (int k = 0; k < product->k; k++)
            sum += real_of(product->a.type, matrices->a[row * product->k + k]) *
                   real_of(product->b.type, matrices->b[k * product->n + column]);
        sum = (product->negates ? -sum : sum) + real_of(product->c.type, before[column]);
        if (!isfinite(sum))
            results[column] = product->d.type == PTX_f16 ? half_from_real(sum) : bits_of_float(canonical((float)sum));
    }
}

static void compute_reals(const Product *product, Matrices *matrices) {
    Factors factors;
    const int n = product->n;
    bool special = take_apart(product->a.type, matrices->a, product->m * product->k, factors.a, factors.a_exponents);
    special |= take_apart(product->b.type, matrices->b, product->k * n, factors.b, factors.b_exponents);
    for (int i = 0; product->negates && i < product->m * product->k; i++)
        factors.a[i] = -factors.a[i];
    const uint64_t infinity = product->c.type == PTX_f16 ? 0x7c00 : 0x7f800000;
    for (int row = 0; row < product->m; row++) {
        uint64_t *results = &matrices->c[(ptrdiff_t)row * n], before[MOST_PRODUCT_COLUMNS];
        bool row_is_special = special;
        for (int column = 0; column < n; column++)
            row_is_special |= ((before[column] = results[column]) & infinity) == infinity;
        for (int first = 0; first < product->k; first += product->block)
            add_block(product, &factors, row, first, first ? product->d.type : product->c.type, results);
        if (row_is_special)
            mend_special(product, matrices, row, before, results);
    }
}

// The first step takes the lower two bytes of each register, and starts from 0. C is added last, as any float is.
static void compute_widened(const Product *product, Matrices *matrices) {
    Product wide = *product;
    Matrices halves;
    wide.a.type = wide.b.type = PTX_f16;
    for (int k = 0; k < product->k; k++) {
        int place = k % 4 / 2 * (product->k / 2) + k / 4 * 2 + k % 2;
        for (int row = 0; row < product->m; row++)
            halves.a[row * product->k + place] =
                half_from_real(real_of(product->a.type, matrices->a[row * product->k + k]));
        for (int column = 0; column < product->n; column++)
            halves.b[place * product->n + column] =
                half_from_real(real_of(product->b.type, matrices->b[k * product->n + column]));
    }
    memset(halves.c, 0, (size_t)(product->m * product->n) * sizeof *halves.c);
    compute_reals(&wide, &halves);
    for (int i = 0; i < product->m * product->n; i++) {
        double sum = real_of(product->d.type, halves.c[i]) + real_of(product->c.type, matrices->c[i]);
        matrices->c[i] = product->d.type == PTX_f16 ? half_from_real(sum) : bits_of_float(canonical((float)sum));
    }
}

static void compute_doubles(const Product *product, Matrices *matrices) {
    for (int i = 0; i < product->m * product->n; i++)
        for (int k = 0; k < product->k; k++)
            matrices->c[i] = bits_of_double(fma(double_of_bits(matrices->a[i / product->n * product->k + k]),
                                                double_of_bits(matrices->b[k * product->n + i % product->n]),
                                                double_of_bits(matrices->c[i])));
}

ALWAYS_INLINE int32_t integer_of(const Fragment *fragment, uint64_t bits) {
    uint32_t sign = fragment->type == PTX_s8 ? 1U << (fragment->bits - 1) : 0;
    return (int32_t)(((uint32_t)bits ^ sign) - sign);
}

VECTORISED static void compute_integers(const Product *product, Matrices *matrices) {
    const int n = product->n;
    for (int row = 0; row < product->m; row++) {
        int32_t sums[MOST_PRODUCT_COLUMNS] = {0};
        for (int k = 0; k < product->k; k++) {
            const int32_t a = integer_of(&product->a, matrices->a[row * product->k + k]);
            for (int column = 0; column < n; column++)
                sums[column] += a * integer_of(&product->b, matrices->b[k * n + column]);
        }
        for (int column = 0; column < n; column++) {
            int64_t sum = (int64_t)(int32_t)matrices->c[row * n + column] + sums[column];
            int64_t held = sum < INT32_MIN ? INT32_MIN : sum > INT32_MAX ? INT32_MAX : sum;
            matrices->c[row * n + column] = (uint32_t)(product->saturates ? held : sum);
        }
    }
}

void product_compute(const Product *product, Matrices *matrices) {
    PtxType type = product->d.type;
    (type == PTX_s32   ? compute_integers
     : type == PTX_f64 ? compute_doubles
     : product->widens ? compute_widened
                       : compute_reals)(product, matrices);
}

const Insn *op_product(Warp *warp, const Insn *insn, uint32_t mask) {
    (void)mask;
    const Product *product = insn->details;
    Matrices matrices;
    fragment_gather(&product->a, warp, matrices.a);
    fragment_gather(&product->b, warp, matrices.b);
    fragment_gather(&product->c, warp, matrices.c);
    product_compute(product, &matrices);
    fragment_scatter(&product->d, warp, matrices.c);
    return insn + 1;
}
