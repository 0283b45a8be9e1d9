// Selections and sorts.
#include "base/hash.h"
#include "checks/reference.h"

#include <stdlib.h>

static bool same_count(const Problem *p) {
    return array_count(&p->inputs[0]) == array_count(p->output);
}

static bool pieces_fit(const Problem *p) {
    return same_count(p) && p->numbers[0] >= 1;
}

static uint64_t gather(const Problem *p, bool below, double *to) {
    uint64_t count = 0;
    for (uint64_t i = 0; i < array_count(&p->inputs[0]); i++) {
        double value = array_nth(&p->inputs[0], i);
        if ((value < (double)p->numbers[0]) == below)
            to[count++] = value;
    }
    return count;
}

// The values below numbers[0], and then the others, both in their order.
static void partition(const Problem *p, uint64_t first, uint64_t end) {
    (void)first, (void)end;
    gather(p, false, p->expected + gather(p, true, p->expected));
}

static int compare_values(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Each piece of numbers[0] elements is sorted by itself.
static void sorted(const Problem *p, uint64_t first, uint64_t end) {
    uint64_t length = (uint64_t)p->numbers[0];
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = array_nth(&p->inputs[0], i);
    for (uint64_t i = first; i < end; i += length)
        qsort(p->expected + i, end - i < length ? end - i : length, sizeof(double), compare_values);
}

static bool selection_fits(const Problem *p) {
    return array_count(p->output) == array_count(&p->inputs[0]) + 1;
}

// The output begins with the values below numbers[0], in any order, and its last element counts them. The sums of their
// hashes are compared, since sorting them would take many seconds at a GPU's size.
static bool selection(const Problem *p, Text *words) {
    uint64_t all = array_count(&p->inputs[0]), count = 0;
    Hash balance = 0;
    bool in_order = true;
    for (uint64_t i = 0; i < all; i++) {
        double wanted = array_nth(&p->inputs[0], i);
        if (wanted >= (double)p->numbers[0])
            continue;
        double got = array_nth(p->output, count++);
        balance += got == wanted ? 0 : hash_number(HASH_START, got) - hash_number(HASH_START, wanted);
        in_order &= got == wanted;
    }
    double told = array_nth(p->output, all);
    if (told != (double)count)
        text_format(words, M_("The count at the end of %s is %.10g, expected %s."), p->output->name, told,
                    label_count(count).text);
    else
        text_format(words,
                    in_order  ? M_("The count of %s is right, and the values are in their order.")
                    : balance ? M_("The count of %s is right, but the values are not those that should be kept.")
                              : M_("The count of %s and the values are right, but their order has changed."),
                    label_count(count).text);
    return told == (double)count && !balance;
}

const Reference sequences_references[] = {
    {"sorted", 1, M_("an output as long as the input, and a piece's length of 1 or more"), pieces_fit,
     .compute = sorted, .whole = true, .number_count = 1},
    {"partition", 1, M_("an output with as many elements as the input"), same_count, .compute = partition,
     .whole = true, .number_count = 1},
    {"selection", 1, M_("an output that is one element longer than the input"), selection_fits, .judge = selection,
     .number_count = 1},
    {0},
};
