// Copies, sums, transposes, histograms and products.
#include "checks/reference.h"

static bool copy_fits(const Problem *p) {
    return array_count(&p->inputs[0]) == array_count(p->output);
}

static void copy(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = array_nth(&p->inputs[0], i);
}

static bool add_fits(const Problem *p) {
    return copy_fits(p) && array_count(&p->inputs[1]) == array_count(p->output);
}

static void add(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = array_nth(&p->inputs[0], i) + array_nth(&p->inputs[1], i);
}

static bool transpose_fits(const Problem *p) {
    return array_has_shape(p->output, p->inputs[0].columns, p->inputs[0].rows);
}

static void transpose(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = array_at(&p->inputs[0], i % p->output->columns, i / p->output->columns);
}

static bool sum_fits(const Problem *p) {
    return array_count(p->output) == 1;
}

static void sum(const Problem *p, uint64_t first, uint64_t end) {
    (void)end;
    p->expected[first] = 0;
    for (uint64_t i = 0; i < array_count(&p->inputs[0]); i++)
        p->expected[first] += array_nth(&p->inputs[0], i);
}

static bool histogram_fits(const Problem *p) {
    return !element_is_real(p->inputs[0].type);
}

// A value that has no bin is not counted.
static void histogram(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t bin = first; bin < end; bin++)
        p->expected[bin] = 0;
    for (uint64_t i = 0; i < array_count(&p->inputs[0]); i++) {
        double value = array_nth(&p->inputs[0], i);
        if (value >= 0 && value < (double)end)
            p->expected[(uint64_t)value]++;
    }
}

static bool matrix_vector_fits(const Problem *p) {
    return array_count(&p->inputs[1]) == p->inputs[0].columns && array_count(p->output) == p->inputs[0].rows;
}

static void matrix_vector(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t row = first; row < end; row++) {
        double total = 0;
        for (uint64_t column = 0; column < p->inputs[0].columns; column++)
            total += array_at(&p->inputs[0], row, column) * array_nth(&p->inputs[1], column);
        p->expected[row] = total;
    }
}

static bool matrix_product_fits(const Problem *p) {
    const Array *a = &p->inputs[0], *b = &p->inputs[1];
    return a->columns == b->rows && array_has_shape(p->output, a->rows, b->columns);
}

// A row at a time, so that both inputs are read along their rows.
static void matrix_product(const Problem *p, uint64_t first, uint64_t end) {
    const Array a = p->inputs[0], b = p->inputs[1];
    while (first < end) {
        uint64_t row = first / b.columns, from = first % b.columns,
                 count = end - first < b.columns - from ? end - first : b.columns - from;
        double *totals = memset(p->expected + first, 0, count * sizeof *totals);
        for (uint64_t k = 0; k < a.columns; k++) {
            double factor = array_at(&a, row, k);
            for (uint64_t i = 0; i < count; i++)
                totals[i] += factor * array_at(&b, k, from + i);
        }
        first += count;
    }
}

const Reference basic_references[] = {
    {"copy", 1, M_("an output with as many elements as the input"), copy_fits, .compute = copy},
    {"add", 2, M_("three buffers with equally many elements"), add_fits, .compute = add},
    {"transpose", 1, M_("an output with the input's rows and columns swapped"), transpose_fits, .compute = transpose},
    {"sum", 1, M_("an output of one element"), sum_fits, .compute = sum, .whole = true},
    {"histogram", 1, M_("an input of integers"), histogram_fits, .compute = histogram, .whole = true},
    {"matrix-vector", 2, M_("a matrix, a vector as long as a row, and an output for each row"), matrix_vector_fits,
     .compute = matrix_vector},
    {"matrix-product", 2, M_("matrices of m by k and k by n, and an output of m by n"), matrix_product_fits,
     .compute = matrix_product},
    {0},
};
