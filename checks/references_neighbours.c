// Outputs whose elements come from their neighbours in the input.
#include "checks/reference.h"

static bool same_count(const Problem *p) {
    return array_count(&p->inputs[0]) == array_count(p->output);
}

static bool window_fits(const Problem *p) {
    return same_count(p) && p->numbers[0] >= 0;
}

// Elements beyond either end count as 0.
static void window_sum(const Problem *p, uint64_t first, uint64_t end) {
    uint64_t radius = (uint64_t)p->numbers[0], count = array_count(p->output);
    for (uint64_t i = first; i < end; i++) {
        p->expected[i] = 0;
        for (uint64_t k = i > radius ? i - radius : 0; k <= i + radius && k < count; k++)
            p->expected[i] += array_nth(&p->inputs[0], k);
    }
}

static bool pieces_fit(const Problem *p) {
    return same_count(p) && p->numbers[0] >= 1;
}

// The last piece may be shorter.
static void reverse_pieces(const Problem *p, uint64_t first, uint64_t end) {
    uint64_t length = (uint64_t)p->numbers[0], count = array_count(p->output);
    for (uint64_t i = first; i < end; i++) {
        uint64_t start = i - i % length, stop = start + length < count ? start + length : count;
        p->expected[i] = array_nth(&p->inputs[0], stop - 1 - (i - start));
    }
}

const Reference neighbours_references[] = {
    {"window-sum", 1, M_("an output as long as the input, and a radius of 0 or more"), window_fits,
     .compute = window_sum, .number_count = 1},
    {"reverse-pieces", 1, M_("an output as long as the input, and a piece's length of 1 or more"), pieces_fit,
     .compute = reverse_pieces, .number_count = 1},
    {0},
};
