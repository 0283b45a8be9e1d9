// Differences, distances and peaks of vectors, and work on the rows of a matrix.
#include "checks/reference.h"

#include <math.h>

static bool pair_fits(const Problem *p) {
    return array_count(&p->inputs[0]) == array_count(&p->inputs[1]);
}

static bool elementwise_fits(const Problem *p) {
    return pair_fits(p) && array_count(&p->inputs[0]) == array_count(p->output);
}

static double gap(const Problem *p, uint64_t i) {
    return array_nth(&p->inputs[0], i) - array_nth(&p->inputs[1], i);
}

static void difference(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = gap(p, i);
}

static void multiple_plus(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = (double)p->numbers[0] * array_nth(&p->inputs[0], i) + array_nth(&p->inputs[1], i);
}

static bool same_count_fits(const Problem *p) {
    return array_count(&p->inputs[0]) == array_count(p->output);
}

static void ring_difference(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = array_nth(&p->inputs[0], (i + 1) % array_count(p->output)) - array_nth(&p->inputs[0], i);
}

static double squared_distance(const Problem *p) {
    double total = 0;
    for (uint64_t i = 0; i < array_count(&p->inputs[0]); i++)
        total += gap(p, i) * gap(p, i);
    return total;
}

static bool distance_fits(const Problem *p) {
    return pair_fits(p) && array_count(p->output) == 1;
}

static void distance(const Problem *p, uint64_t first, uint64_t end) {
    (void)end;
    p->expected[first] = sqrt(squared_distance(p));
}

static bool error_sums_fit(const Problem *p) {
    return pair_fits(p) && p->output->rows == 2;
}

// However the blocks share the elements out, row 0 adds up to |a - b|^2 and row 1 to |b|^2, exactly.
static bool error_sums(const Problem *p, Text *words) {
    double expected[2] = {squared_distance(p), 0};
    for (uint64_t i = 0; i < array_count(&p->inputs[1]); i++)
        expected[1] += array_nth(&p->inputs[1], i) * array_nth(&p->inputs[1], i);
    for (unsigned row = 0; row < 2; row++) {
        double got = 0;
        for (uint64_t column = 0; column < p->output->columns; column++)
            got += array_at(p->output, row, column);
        if (isnan(got))
            text_format(words, M_("Row %u of %s has a cell that was never written, or is NaN."), row, p->output->name);
        else if (got != expected[row])
            text_format(words, M_("Row %u of %s adds up to %.17g, expected %.17g."), row, p->output->name, got,
                        expected[row]);
        if (got != expected[row])
            return false;
    }
    text_format(words, M_("Both sums are exact, and the relative error is %.6g."), sqrt(expected[0] / expected[1]));
    return true;
}

static bool peaks_fit(const Problem *p) {
    return p->numbers[0] >= 1 &&
           array_count(p->output) == (array_count(&p->inputs[0]) - 1) / (uint64_t)p->numbers[0] + 1;
}

static void peaks(const Problem *p, uint64_t first, uint64_t end) {
    uint64_t window = (uint64_t)p->numbers[0];
    for (uint64_t w = first; w < end; w++) {
        p->expected[w] = -INFINITY;
        for (uint64_t i = w * window; i < (w + 1) * window && i < array_count(&p->inputs[0]); i++)
            p->expected[w] = fmax(p->expected[w], array_nth(&p->inputs[0], i));
    }
}

static bool same_shape_fits(const Problem *p) {
    return array_has_shape(p->output, p->inputs[0].rows, p->inputs[0].columns);
}

static bool shifted_rows_fit(const Problem *p) {
    return same_shape_fits(p) && array_count(&p->inputs[1]) == p->output->columns;
}

static void shifted_rows(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = array_nth(&p->inputs[0], i) + array_nth(&p->inputs[1], i % p->output->columns);
}

static void centred_rows(const Problem *p, uint64_t first, uint64_t end) {
    uint64_t columns = p->output->columns;
    for (uint64_t row = first / columns; row < end / columns; row++) {
        double total = 0;
        for (uint64_t column = 0; column < columns; column++)
            total += array_at(&p->inputs[0], row, column);
        for (uint64_t column = 0; column < columns; column++)
            p->expected[row * columns + column] = array_at(&p->inputs[0], row, column) - total / (double)columns;
    }
}

static bool quarter_turn_fits(const Problem *p) {
    return array_has_shape(p->output, p->inputs[0].columns, p->inputs[0].rows);
}

// Clockwise.
static void quarter_turn(const Problem *p, uint64_t first, uint64_t end) {
    uint64_t columns = p->output->columns;
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = array_at(&p->inputs[0], columns - 1 - i % columns, i / columns);
}

const Reference vectors_references[] = {
    {"difference", 2, M_("three buffers with equally many elements"), elementwise_fits, .compute = difference},
    {"multiple-plus", 2, M_("three buffers with equally many elements"), elementwise_fits, .compute = multiple_plus,
     .number_count = 1},
    {"ring-difference", 1, M_("an output with as many elements as the input"), same_count_fits,
     .compute = ring_difference},
    {"distance", 2, M_("two inputs of one length, and an output of one element"), distance_fits, .compute = distance,
     .whole = true},
    {"error-sums", 2, M_("two inputs of one length, and an output of two rows"), error_sums_fit, .judge = error_sums},
    {"window-peaks", 1, M_("the window's length as its number, and an output for each window"), peaks_fit,
     .compute = peaks, .number_count = 1},
    {"shifted-rows", 2, M_("a matrix, a vector as long as a row, and an output like the matrix"), shifted_rows_fit,
     .compute = shifted_rows},
    {"centred-rows", 1, M_("an output of the input's shape"), same_shape_fits, .compute = centred_rows, .whole = true},
    {"quarter-turn", 1, M_("an output with the input's rows and columns swapped"), quarter_turn_fits,
     .compute = quarter_turn},
    {0},
};
