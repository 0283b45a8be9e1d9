#include "checks/reference.h"

#include "base/arena.h"
#include "base/parallel.h"

enum { WORK_PER_PIECE = 1 << 16 };

static double at(const Array *array, uint64_t row, uint64_t column) {
    return array_get(array, row * array->pitch + column);
}

// The element with this number, counted without padding.
static double nth(const Array *array, uint64_t number) {
    return array->pitch == array->columns ? array_get(array, number)
                                          : at(array, number / array->columns, number % array->columns);
}

static bool has_shape(const Array *array, uint64_t rows, uint64_t columns) {
    return array->rows == rows && array->columns == columns;
}

static bool copy_fits(const Problem *p) {
    return array_count(&p->inputs[0]) == array_count(p->output);
}

static void copy(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = nth(&p->inputs[0], i);
}

static bool add_fits(const Problem *p) {
    return copy_fits(p) && array_count(&p->inputs[1]) == array_count(p->output);
}

static void add(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = nth(&p->inputs[0], i) + nth(&p->inputs[1], i);
}

static bool transpose_fits(const Problem *p) {
    return has_shape(p->output, p->inputs[0].columns, p->inputs[0].rows);
}

static void transpose(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = at(&p->inputs[0], i % p->output->columns, i / p->output->columns);
}

static bool sum_fits(const Problem *p) {
    return array_count(p->output) == 1;
}

static void sum(const Problem *p, uint64_t first, uint64_t end) {
    (void)end;
    p->expected[first] = 0;
    for (uint64_t i = 0; i < array_count(&p->inputs[0]); i++)
        p->expected[first] += nth(&p->inputs[0], i);
}

static bool histogram_fits(const Problem *p) {
    return !element_is_real(p->inputs[0].type);
}

// A value that has no bin is not counted.
static void histogram(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t bin = first; bin < end; bin++)
        p->expected[bin] = 0;
    for (uint64_t i = 0; i < array_count(&p->inputs[0]); i++) {
        double value = nth(&p->inputs[0], i);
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
            total += at(&p->inputs[0], row, column) * nth(&p->inputs[1], column);
        p->expected[row] = total;
    }
}

static const Reference references[] = {
    {"copy", 1, "an output with as many elements as the input", copy_fits, copy, false},
    {"add", 2, "three buffers with equally many elements", add_fits, add, false},
    {"transpose", 1, "an output with the input's rows and columns swapped", transpose_fits, transpose, false},
    {"sum", 1, "an output of one element", sum_fits, sum, true},
    {"histogram", 1, "an input of integers", histogram_fits, histogram, true},
    {"matrix-vector", 2, "a matrix, a vector as long as a row, and an output for each row", matrix_vector_fits,
     matrix_vector, false},
};

const Reference *reference_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(references); i++)
        if (text_is(references[i].name, name))
            return &references[i];
    return NULL;
}

void reference_names(Text *names) {
    for (size_t i = 0; i < COUNT_OF(references); i++)
        text_format(names, "%s ", references[i].name);
}

bool reference_fits(const Reference *reference, const Problem *problem, Error *error) {
    return reference->fits(problem) ||
           FAIL(error, ERROR_INPUT, "the reference \"%s\" needs %s", reference->name, reference->shapes);
}

typedef struct {
    const Reference *reference;
    const Problem *problem;
} Computation;

static void compute_piece(void *context, uint64_t first, uint64_t end) {
    const Computation *computation = context;
    computation->reference->compute(computation->problem, first, end);
}

bool reference_compute(const Reference *reference, const Problem *problem, Control *control) {
    uint64_t count = array_count(problem->output), work_each = array_count(&problem->inputs[0]) / count + 1;
    uint64_t piece = reference->whole ? count : WORK_PER_PIECE / work_each + 1;
    return parallel_for(control, count, piece, compute_piece, &(Computation){reference, problem});
}
