// Outputs that follow from each element's place: its own index, its coordinates, or the input in another order.
#include "checks/reference.h"

static bool any_output_fits(const Problem *p) {
    (void)p;
    return true;
}

static void own_index(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = (double)i;
}

static bool same_count_fits(const Problem *p) {
    return array_count(&p->inputs[0]) == array_count(p->output);
}

static void reversed(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = array_nth(&p->inputs[0], array_count(p->output) - 1 - i);
}

// A volume is a matrix with its slices one below the other. The number is how many there are.
static bool slices_fit(const Problem *p) {
    return p->numbers[0] > 0 && p->output->rows % (uint64_t)p->numbers[0] == 0;
}

static void coordinates(const Problem *p, uint64_t first, uint64_t end) {
    uint64_t width = p->output->columns, height = p->output->rows / (uint64_t)p->numbers[0];
    for (uint64_t i = first; i < end; i++) {
        uint64_t x = i % width, y = i / width % height, z = i / width / height;
        p->expected[i] = (double)(10000 * z + 100 * y + x);
    }
}

static bool planes_fit(const Problem *p) {
    return same_count_fits(p) && slices_fit(p);
}

static void planes(const Problem *p, uint64_t first, uint64_t end) {
    uint64_t depth = (uint64_t)p->numbers[0], pixels = array_count(p->output) / depth;
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = array_nth(&p->inputs[0], i % pixels * depth + i / pixels);
}

const Reference indices_references[] = {
    {"own-index", 0, M_("an output"), any_output_fits, .compute = own_index},
    {"reversed", 1, M_("an output with as many elements as the input"), same_count_fits, .compute = reversed},
    {"coordinates", 0, M_("a number of slices that divides the output's rows"), slices_fit, .compute = coordinates,
     .number_count = 1},
    {"planes", 1, M_("an output as large as the input, and a number of planes that divides its rows"), planes_fit,
     .compute = planes, .number_count = 1},
    {0},
};
