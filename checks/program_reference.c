#include "checks/program_reference.h"

#include "base/arena.h"

#include <inttypes.h>

// The numbers 0 to n - 1 each go up by one, `steps` times. Did any of them arrive at `wanted`?
static void count_up(const int64_t *inputs, LineCheck *check) {
    int64_t n = inputs[0], steps = inputs[1], wanted = inputs[2], sum = n * (n - 1) / 2 + n * steps;
    lines_expect(check, "sum", sum);
    lines_expect(check, "found", wanted >= 1 && wanted <= n - 1 + steps);
}

enum { SQUARES_MODULUS = 10007 };

// The squares of 0 to n - 1, modulo a prime. They repeat, so counting each value takes the place of a sort.
static void sorted_squares(const int64_t *inputs, LineCheck *check) {
    int64_t n = inputs[0], counts[SQUARES_MODULUS] = {0}, sum = 0, before = 0, median = 0, largest = 0;
    for (int64_t i = 0; i < SQUARES_MODULUS; i++)
        counts[i * i % SQUARES_MODULUS] += n / SQUARES_MODULUS + (i < n % SQUARES_MODULUS);
    for (int64_t value = 0; value < SQUARES_MODULUS; before += counts[value++]) {
        sum += value * counts[value];
        median = before <= n / 2 ? value : median;
        largest = counts[value] ? value : largest;
    }
    lines_expect(check, "sum", sum);
    lines_expect(check, "median", median);
    lines_expect(check, "largest", largest);
}

static const ProgramReference references[] = {
    {"count-up", 3, {1, 1, INT32_MIN}, {INT32_MAX, INT32_MAX, INT32_MAX}, count_up},
    {"sorted-squares", 1, {1}, {INT32_MAX}, sorted_squares},
};

const ProgramReference *program_reference_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(references); i++)
        if (text_is(references[i].name, name))
            return &references[i];
    return NULL;
}

void program_reference_names(Text *names) {
    for (size_t i = 0; i < COUNT_OF(references); i++)
        text_format(names, "%s ", references[i].name);
}

bool program_reference_expect(const ProgramReference *reference, const int64_t *inputs, LineCheck *check,
                              Error *error) {
    for (int i = 0; i < reference->input_count; i++)
        if (inputs[i] < reference->min[i] || inputs[i] > reference->max[i])
            return FAIL(error, ERROR_INPUT,
                        "input %d of the reference \"%s\" is %" PRId64 ", and must be from %" PRId64 " to %" PRId64,
                        i + 1, reference->name, inputs[i], reference->min[i], reference->max[i]);
    reference->expect(inputs, check);
    return true;
}
