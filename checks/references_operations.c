// Chains of arithmetic on each element: carries from word to word, repeated operations, and pipelines.
#include "checks/reference.h"

enum { ADD, SUBTRACT, ALTERNATE };
enum { OFFSET, MIRROR };

static bool same_shapes(const Problem *p) {
    return array_has_shape(&p->inputs[0], p->output->rows, p->output->columns) &&
           array_has_shape(&p->inputs[1], p->output->rows, p->output->columns);
}

static bool carry_fits(const Problem *p) {
    return same_shapes(p) && p->inputs[0].type == ELEMENT_u32 && p->inputs[1].type == ELEMENT_u32;
}

// A row is one number, with its lowest word first.
static void add_with_carry(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++) {
        uint64_t sum = 0;
        for (uint64_t word = i - i % p->output->columns; word <= i; word++)
            sum = (sum >> 32) + (uint64_t)array_nth(&p->inputs[0], word) + (uint64_t)array_nth(&p->inputs[1], word);
        p->expected[i] = (uint32_t)sum;
    }
}

// The numbers are how many times, and which operation. ALTERNATE subtracts in the odd elements.
static void add_or_subtract(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++) {
        bool subtracts = p->numbers[1] == SUBTRACT || (p->numbers[1] == ALTERNATE && i % 2);
        double change = (double)p->numbers[0] * array_nth(&p->inputs[1], i);
        p->expected[i] = array_nth(&p->inputs[0], i) + (subtracts ? -change : change);
    }
}

static bool pipeline_fits(const Problem *p) {
    return array_count(&p->inputs[0]) == array_count(p->output) &&
           array_count(&p->inputs[1]) == array_count(&p->inputs[2]) && p->inputs[0].type == ELEMENT_i32 &&
           p->inputs[2].type == ELEMENT_i32;
}

static void pipeline(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++) {
        int64_t x = (int64_t)array_nth(&p->inputs[0], i);
        for (uint64_t stage = 0; stage < array_count(&p->inputs[1]); stage++) {
            double kind = array_nth(&p->inputs[1], stage);
            int64_t k = (int64_t)array_nth(&p->inputs[2], stage);
            x = kind == OFFSET ? x + k : kind == MIRROR ? k - x : x ^ k;
        }
        p->expected[i] = (double)x;
    }
}

const Reference operations_references[] = {
    {"add-with-carry", 2, M_("two u32 inputs and an output of one shape"), carry_fits, .compute = add_with_carry},
    {"add-or-subtract", 2, M_("three buffers of one shape, a number of rounds and an operation"), same_shapes,
     .compute = add_or_subtract, .number_count = 2},
    {"pipeline", 3, M_("i32 elements, a kind and an i32 constant for each stage, and an output for each element"),
     pipeline_fits, .compute = pipeline},
    {0},
};
