// Copies, sums, transposes, histograms and products.
#include "checks/reference.h"

#include "base/vectorised.h"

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

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

// A product of 4096 cubed takes minutes unless each element that is read serves a whole tile of the output.
enum { TILE_ROWS = 16, TILE_COLUMNS = 128, TILE_DEPTH = 4, VECTOR = 4 };
typedef double Doubles __attribute__((vector_size(VECTOR * sizeof(double))));

VECTORISED static void product_tile(const Problem *p, bool transposed, uint64_t top, uint64_t rows, uint64_t left,
                                    uint64_t columns) {
    const Array a = p->inputs[0], b = p->inputs[1];
    Doubles totals[TILE_ROWS][TILE_COLUMNS / VECTOR] = {0}, lines[TILE_DEPTH][TILE_COLUMNS / VECTOR] = {0};
    for (uint64_t k = 0; k < a.columns; k += TILE_DEPTH) {
        uint64_t depth = smaller(TILE_DEPTH, a.columns - k);
        for (uint64_t i = 0; i < columns; i++)
            for (uint64_t d = 0; d < TILE_DEPTH; d++)
                lines[d][i / VECTOR][i % VECTOR] = d >= depth   ? 0
                                                   : transposed ? array_at(&b, left + i, k + d)
                                                                : array_at(&b, k + d, left + i);
        for (uint64_t row = 0; row < rows; row++) {
            double x[TILE_DEPTH] = {0};
            for (uint64_t d = 0; d < depth; d++)
                x[d] = array_at(&a, top + row, k + d);
            for (uint64_t i = 0; i * VECTOR < columns; i++)
                totals[row][i] += x[0] * lines[0][i] + x[1] * lines[1][i] + x[2] * lines[2][i] + x[3] * lines[3][i];
        }
    }
    for (uint64_t row = 0; row < rows; row++)
        memcpy(&p->expected[(top + row) * p->output->columns + left], totals[row], columns * sizeof(double));
}

static void product(const Problem *p, bool transposed, uint64_t first, uint64_t end) {
    const uint64_t width = p->output->columns;
    while (first < end) {
        uint64_t from = first % width, count = smaller(end - first, width - from);
        uint64_t rows = count == width ? smaller(TILE_ROWS, (end - first) / width) : 1;
        for (uint64_t done = 0; done < count; done += TILE_COLUMNS)
            product_tile(p, transposed, first / width, rows, from + done, smaller(TILE_COLUMNS, count - done));
        first += rows * count;
    }
}

static void matrix_product(const Problem *p, uint64_t first, uint64_t end) {
    product(p, false, first, end);
}

static bool row_products_fits(const Problem *p) {
    const Array *a = &p->inputs[0], *b = &p->inputs[1];
    return a->columns == b->columns && array_has_shape(p->output, a->rows, b->rows);
}

static void row_products(const Problem *p, uint64_t first, uint64_t end) {
    product(p, true, first, end);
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
    {"row-products", 2, M_("matrices of m by k and n by k, and an output of m by n"), row_products_fits,
     .compute = row_products},
    {0},
};
