// Arithmetic, conversions and math functions: each expression in tests/fixtures/kernels/*.def becomes a kernel, and is
// compared with the host's value on every pair of edge cases and on random operands.
#include "tests/support/rig.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

// clang-format off
#define TYPES(X) \
    X(u8, unsigned char) X(u16, unsigned short) X(u32, unsigned) X(u64, unsigned long long) \
    X(s8, signed char) X(s16, short) X(s32, int) X(s64, long long) X(f32, float) X(f64, double)
// clang-format on

#define X(name, Type) typedef Type name;
TYPES(X)
#undef X

// No multiple of the block, so that the last warp runs part-filled.
enum { EDGES = 20, COUNT = EDGES * EDGES + 611, BLOCK = 128 };

static u64 mirrored(u64 value) {
    u64 result = 0;
    for (int bit = 0; bit < 64; bit++)
        result |= (value >> bit & 1) << (63 - bit);
    return result;
}

// A half has 11 significant bits, down to a last place of 2^-24.
static double as_half(double value) {
    if (!isfinite(value) || value == 0)
        return value;
    int last_place = MAX(ilogb(value) - 10, -24);
    double rounded = ldexp(rint(ldexp(value, -last_place)), last_place);
    return fabs(rounded) > 65504 ? copysign(INFINITY, value) : rounded;
}

#define EXACT(name, R, A, device, host) CASE(name, FE_TONEAREST, 0, R, A, device, host)
#define SAME(name, R, A, expression) EXACT(name, R, A, expression, expression)
#define ROUNDED(name, mode, R, A, device, host) CASE(name, mode, 0, R, A, device, host)
#define NEAR(name, T, units, device, host) CASE(name, FE_TONEAREST, units, T, T, device, host)

// NOLINTBEGIN: the expressions are odd on purpose
#define CASE(name, mode, units, R, A, device, host)                                                                    \
    static void host_##name(void *out, const void *in, int i) {                                                        \
        const A *operands = in, a = operands[i], b = operands[COUNT + i], c = operands[2 * COUNT + i];                 \
        (void)b, (void)c;                                                                                              \
        ((R *)out)[i] = (R)(host);                                                                                     \
    }
#include "tests/fixtures/kernels/exact.def"
#include "tests/fixtures/kernels/near.def"
#undef CASE
// NOLINTEND

typedef struct {
    const char *name;
    size_t size;
} Type;

typedef struct {
    const char *name, *expression;
    Type result, operand;
    int rounding, units;
    void (*host)(void *out, const void *in, int i);
} Expression;

// On the device these are functions, and the host's macros must not expand in the quoted expressions.
#undef isnan
#undef isinf
#undef isfinite
#define CASE(name, mode, units, R, A, device, host)                                                                    \
    {#name, #device, {#R, sizeof(R)}, {#A, sizeof(A)}, mode, units, host_##name},
static const Expression expressions[] = {
#include "tests/fixtures/kernels/exact.def"
#include "tests/fixtures/kernels/near.def"
};

static Rig rig;

static const char prelude[] = "#include <cuda_fp16.h>\n"
                              "#define PTX(text) [=] { int result; asm(\"{\" text \"}\" : \"=r\"(result) : \"r\"(a), "
                              "\"r\"(b), \"r\"(c)); return result; }()\n";

static void load_kernels(void) {
#define X(name, Type) "typedef " #Type " " #name ";\n"
    Text source = {0};
    text_add(&source, prelude);
    text_add(&source, TYPES(X));
#undef X
    for (const Expression *e = expressions; e < expressions + COUNT_OF(expressions); e++)
        text_format(&source,
                    "extern \"C\" __global__ void test_%s(%s *out, const %s *in, int n) {\n"
                    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                    "    if (i >= n) return;\n"
                    "    [[maybe_unused]] auto a = in[i], b = in[n + i], c = in[2 * n + i];\n"
                    "    out[i] = %s;\n"
                    "}\n",
                    e->name, e->result.name, e->operand.name, e->expression);
    rig_load(&rig, "math.cu", source.data);
    text_free(&source);
}

static u64 random_bits(u64 *seed) {
    *seed ^= *seed << 13;
    *seed ^= *seed >> 7;
    return *seed ^= *seed << 17;
}

// The edge case of that number, or past the last one a random value.
static u64 integer_operand(Type type, int edge, u64 *seed) {
    u64 top = 1ULL << (8 * type.size - 1), bits = random_bits(seed);
    const u64 edges[EDGES] = {0,     1,        2,          3,     7,     31,    32,  33,      64,      255,
                              65536, 16777217, UINT32_MAX, -1ULL, -2ULL, -7ULL, top, top - 1, top + 1, top / 2};
    return edge < EDGES ? edges[edge] : (u64)((s64)bits >> random_bits(seed) % 64);
}

static double real_operand(Type type, int edge, u64 *seed) {
    double least = type.size == 4 ? FLT_MIN : DBL_MIN, most = type.size == 4 ? FLT_MAX : DBL_MAX;
    const double edges[EDGES] = {0,   -0.0,  1,   -1,    0.5,   -0.5,      1.5,  2.5,      -2.5,      3,
                                 0.1, 65520, 3e9, -1e19, least, least / 8, most, INFINITY, -INFINITY, NAN};
    double fraction = (double)(s64)random_bits(seed) * 0x1p-63;
    return edge < EDGES ? edges[edge] : ldexp(fraction, (int)(random_bits(seed) % 24) - 6);
}

static void fill_operands(Type type, char *in) {
    u64 seed = 0x9e3779b97f4a7c15;
    for (int slot = 0; slot < 3 * COUNT; slot++, in += type.size) {
        int i = slot % COUNT, edges[] = {i % EDGES, i / EDGES, (i + i / EDGES * 7) % EDGES};
        int edge = i < EDGES * EDGES ? edges[slot / COUNT] : EDGES;
        if (type.name[0] != 'f')
            memcpy(in, &(u64){integer_operand(type, edge, &seed)}, type.size);
        else if (type.size == 4)
            memcpy(in, &(f32){(f32)real_operand(type, edge, &seed)}, type.size);
        else
            memcpy(in, &(f64){real_operand(type, edge, &seed)}, type.size);
    }
}

static u64 bits_at(Type type, const void *array, int i) {
    u64 bits = 0;
    memcpy(&bits, (const char *)array + (size_t)i * type.size, type.size);
    return bits;
}

// Neighbouring reals of one sign have neighbouring bits. Any NaN stands for any other.
static bool agree(const Expression *e, u64 found, u64 wanted) {
    if (e->result.name[0] != 'f')
        return found == wanted;
    u64 magnitude = e->result.size == 4 ? INT32_MAX : INT64_MAX;
    u64 infinity = e->result.size == 4 ? 0x7f800000 : 0x7ff0000000000000;
    if ((found & magnitude) > infinity || (wanted & magnitude) > infinity)
        return (found & magnitude) > infinity && (wanted & magnitude) > infinity;
    return MAX(found, wanted) - MIN(found, wanted) <= (u64)e->units;
}

static void matches_the_host(void **state) {
    const Expression *e = *state;
    union {
#define X(name, Type) Type name[3 * COUNT];
        TYPES(X)
#undef X
    } arrays[3] = {0};
    void *in = &arrays[0], *out = &arrays[1], *expected = &arrays[2];
    fill_operands(e->operand, in);
    fesetround(e->rounding);
    for (int i = 0; i < COUNT; i++)
        e->host(expected, in, i);
    fesetround(FE_TONEAREST);

    int count = COUNT;
    char kernel[64];
    snprintf(kernel, sizeof kernel, "test_%s", e->name);
    RigArgument results = {"out", out, COUNT * e->result.size, e->result.size};
    RigArgument operands = {"in", in, 3 * e->operand.size * COUNT, e->operand.size};
    rig_run(&rig, (RigLaunch){kernel, {{COUNT / BLOCK + 1}}, {{BLOCK}}, 0, {results, operands, RIG_VALUE(count)}});
    for (int i = 0; i < COUNT; i++) {
        u64 found = bits_at(e->result, out, i), wanted = bits_at(e->result, expected, i);
        if (!agree(e, found, wanted))
            fail_msg("%s is 0x%llx, not 0x%llx, for a = 0x%llx, b = 0x%llx, c = 0x%llx", e->expression, found, wanted,
                     bits_at(e->operand, in, i), bits_at(e->operand, in, COUNT + i),
                     bits_at(e->operand, in, 2 * COUNT + i));
    }
}

int main(void) {
    rig_open(&rig);
    load_kernels();
    int failed = RIG_RUN_TABLE(expressions, matches_the_host);
    rig_close(&rig);
    return failed != 0;
}
