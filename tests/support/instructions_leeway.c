// Where the simulator may differ from a GPU: within the error of an approximate instruction, and on the few inputs for
// which PTX promises nothing and the hardware's answer is not worth copying. Everything else must agree bit for bit.
#include "sim/modifiers.h"
#include "sim/number.h"
#include "tests/support/instructions.h"

static double real_of(PtxType type, uint64_t bits) {
    return type == PTX_f64    ? double_of_bits(bits)
           : type == PTX_f32  ? float_of_bits((uint32_t)bits)
           : type == PTX_bf16 ? bfloat_to_real((uint16_t)bits)
                              : half_to_real((uint16_t)bits);
}

static bool is_wave(const Form *form) {
    return text_starts(form->name, "sin.") || text_starts(form->name, "cos.");
}

bool form_is_approximate(const Form *form) {
    return strstr(form->name, ".approx") || strstr(form->name, ".full");
}

static int double_nans(const Form *form, const uint64_t *operands) {
    int count = 0;
    for (int i = 0; i < FORM_OPERANDS; i++)
        count += form->types[i + 1] == PTX_f64 && isnan(double_of_bits(operands[i]));
    return count;
}

uint64_t form_essence(const Form *form, const uint64_t *operands, uint64_t answer) {
    // Which of several NaNs comes out depends on the order that either side's compiler puts the operands in.
    if (form->types[0] == PTX_f64 && isnan(double_of_bits(answer)) && double_nans(form, operands) > 1)
        return UINT64_MAX;
    // No error is stated for larger angles.
    double angle = fabs(real_of(PTX_f32, operands[0]));
    if (angle > 100 * M_PI && isfinite(angle) && is_wave(form))
        return 0;
    return answer;
}

// The error that the PTX ISA allows, at `operand`, whose exact result is near `result`.
static double allowed_error(const Form *form, PtxType type, double operand, double result) {
    const char *name = form->name;
    double size = fabs(result);
    if (type == PTX_f16)
        return text_starts(name, "tanh") ? exp2(-10.987) : fmax(size * exp2(-9.9), 0x1p-24);
    if (type == PTX_bf16)
        return text_starts(name, "tanh") ? 0x1p-8 : size * 0x1p-7;
    if (type == PTX_f64) // with .ftz only the upper 32 bits count
        return size * (strstr(name, ".ftz") ? 0x1p-19 : 0x1p-51);
    if (is_wave(form))
        return exp2(fabs(operand) <= 2 * M_PI ? -20.5 : -14.7);
    if (text_starts(name, "lg2"))
        return 0x1p-22 * fmax(size, 1);
    if (text_starts(name, "tanh"))
        return size * 0x1p-11;
    double ulp = ldexp(1, ilogb(fmax(size, 0x1p-126)) - 23);
    return text_starts(name, "rcp") ? ulp : 2 * ulp;
}

static bool near(const Form *form, PtxType type, uint64_t operand, uint64_t simulated, uint64_t real) {
    double x = real_of(type, simulated), y = real_of(type, real);
    if (!isfinite(x) || !isfinite(y) || (x == 0 && y == 0))
        return simulated == real;
    return fabs(x - y) <= allowed_error(form, type, real_of(type, operand), x);
}

bool form_answers_agree(const Form *form, const uint64_t *operands, uint64_t simulated, uint64_t real) {
    if (form_essence(form, operands, simulated) == form_essence(form, operands, real))
        return true;
    if (!form_is_approximate(form))
        return false;
    PtxType half = pair_half(form->types[0]);
    if (!half)
        return near(form, form->types[0], operands[0], simulated, real);
    return near(form, half, operands[0] & 0xffff, simulated & 0xffff, real & 0xffff) &&
           near(form, half, operands[0] >> 16, simulated >> 16, real >> 16);
}
