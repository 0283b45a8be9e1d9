// Outputs whose elements come from their neighbours in the input.
#include "checks/reference.h"

#include <stdlib.h>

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

static bool same_shape(const Problem *p) {
    return array_has_shape(p->output, p->inputs[0].rows, p->inputs[0].columns);
}

static bool convolution_fits(const Problem *p) {
    return same_shape(p) && p->inputs[1].rows % 2 && p->inputs[1].columns % 2;
}

static uint64_t nearest(int64_t index, uint64_t count) {
    return index < 0 ? 0 : (uint64_t)index < count ? (uint64_t)index : count - 1;
}

// The filter is not mirrored, and the nearest element stands in for one beyond the border.
static void convolution(const Problem *p, uint64_t first, uint64_t end) {
    const Array *image = &p->inputs[0], *filter = &p->inputs[1];
    for (uint64_t i = first; i < end; i++) {
        int64_t top = (int64_t)(i / image->columns) - (int64_t)filter->rows / 2,
                left = (int64_t)(i % image->columns) - (int64_t)filter->columns / 2;
        double total = 0;
        for (uint64_t y = 0; y < filter->rows; y++)
            for (uint64_t x = 0; x < filter->columns; x++)
                total += array_at(filter, y, x) * array_at(image, nearest(top + (int64_t)y, image->rows),
                                                           nearest(left + (int64_t)x, image->columns));
        p->expected[i] = total;
    }
}

// Breadth-first from the middle cell, which gets 1, by steps along rows and columns. A cell below numbers[0] is a wall.
// Cells that cannot be reached get 0.
static void grid_levels(const Problem *p, uint64_t first, uint64_t end) {
    const uint64_t rows = p->output->rows, columns = p->output->columns;
    uint64_t *queue = must(malloc(end * sizeof *queue)), count = 1;
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = 0;
    queue[0] = rows / 2 * columns + columns / 2;
    p->expected[queue[0]] = 1;
    for (uint64_t at = 0; at < count; at++) {
        const uint64_t cell = queue[at], x = cell % columns, y = cell / columns,
                       around[] = {x ? cell - 1 : cell, x + 1 < columns ? cell + 1 : cell, y ? cell - columns : cell,
                                   y + 1 < rows ? cell + columns : cell};
        for (size_t k = 0; k < COUNT_OF(around); k++)
            if (p->expected[around[k]] == 0 && array_nth(&p->inputs[0], around[k]) >= (double)p->numbers[0]) {
                p->expected[around[k]] = p->expected[cell] + 1;
                queue[count++] = around[k];
            }
    }
    free(queue);
}

const Reference neighbours_references[] = {
    {"window-sum", 1, M_("an output as long as the input, and a radius of 0 or more"), window_fits,
     .compute = window_sum, .number_count = 1},
    {"reverse-pieces", 1, M_("an output as long as the input, and a piece's length of 1 or more"), pieces_fit,
     .compute = reverse_pieces, .number_count = 1},
    {"convolution", 2, M_("an output of the image's shape, and a filter with odd sides"), convolution_fits,
     .compute = convolution},
    {"grid-levels", 1, M_("an output of the input's shape"), same_shape, .compute = grid_levels, .whole = true,
     .number_count = 1},
    {0},
};
