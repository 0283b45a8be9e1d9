// Small numerical problems: work on pieces of a vector, a linear system, gravity, small matrices and transforms.
#include "checks/reference.h"

#include <math.h>

enum { LONGEST_ROD = 4096, LARGEST_SIDE = 16, MOST_POINTS = 1024 };

static bool same_shape(const Problem *p) {
    return array_has_shape(p->output, p->inputs[0].rows, p->inputs[0].columns);
}

// numbers[0] is the length of a piece, here and in the prefix sums.
static bool piece_maxima_fit(const Problem *p) {
    return p->numbers[0] > 0 &&
           array_count(p->output) == (array_count(&p->inputs[0]) - 1) / (uint64_t)p->numbers[0] + 1;
}

static void piece_maxima(const Problem *p, uint64_t first, uint64_t end) {
    uint64_t length = (uint64_t)p->numbers[0], count = array_count(&p->inputs[0]);
    for (uint64_t piece = first; piece < end; piece++) {
        p->expected[piece] = -INFINITY;
        for (uint64_t i = piece * length; i < (piece + 1) * length && i < count; i++)
            p->expected[piece] = fmax(p->expected[piece], array_nth(&p->inputs[0], i));
    }
}

static bool piece_prefix_sums_fit(const Problem *p) {
    return p->numbers[0] > 0 && same_shape(p);
}

static void piece_prefix_sums(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++)
        p->expected[i] = array_nth(&p->inputs[0], i) + (i % (uint64_t)p->numbers[0] ? p->expected[i - 1] : 0);
}

static bool sum_dot_norm_fit(const Problem *p) {
    return array_count(&p->inputs[0]) == array_count(&p->inputs[1]) && array_count(p->output) == 3;
}

static void sum_dot_norm(const Problem *p, uint64_t first, uint64_t end) {
    (void)first, (void)end;
    double sum = 0, dot = 0, squares = 0;
    for (uint64_t i = 0; i < array_count(&p->inputs[0]); i++) {
        double a = array_nth(&p->inputs[0], i);
        sum += a;
        dot += a * array_nth(&p->inputs[1], i);
        squares += a * a;
    }
    p->expected[0] = sum;
    p->expected[1] = dot;
    p->expected[2] = sqrt(squares);
}

static bool rods_fit(const Problem *p) {
    return same_shape(p) && p->output->columns <= LONGEST_ROD;
}

// Solves 3 x[i] - x[i - 1] - x[i + 1] = heat[i] in each row, by elimination and not by iteration.
static void rods(const Problem *p, uint64_t first, uint64_t end) {
    uint64_t points = p->output->columns;
    double share[LONGEST_ROD] = {1.0 / 3};
    for (uint64_t i = 1; i < points; i++)
        share[i] = 1 / (3 - share[i - 1]);
    for (uint64_t start = first; start < end; start += points) {
        double *x = p->expected + start;
        for (uint64_t i = 0; i < points; i++)
            x[i] = (array_nth(&p->inputs[0], start + i) + (i ? x[i - 1] : 0)) * share[i];
        for (uint64_t i = points; i > 1; i--)
            x[i - 2] += share[i - 2] * x[i - 1];
    }
}

static bool gravity_fits(const Problem *p) {
    return same_shape(p) && p->output->columns == 4 && p->numbers[0] > 0;
}

// A row is x, y, z and mass. Each numbers[0] rows are a cluster, whose particles pull only on each other.
static void gravity(const Problem *p, uint64_t first, uint64_t end) {
    const Array in = p->inputs[0];
    uint64_t size = (uint64_t)p->numbers[0];
    for (uint64_t row = first / 4; 4 * row < end; row++) {
        uint64_t start = row / size * size;
        double x = array_at(&in, row, 0), y = array_at(&in, row, 1), z = array_at(&in, row, 2), pull[4] = {0};
        for (uint64_t other = start; other < start + size && other < in.rows; other++) {
            double dx = array_at(&in, other, 0) - x, dy = array_at(&in, other, 1) - y, dz = array_at(&in, other, 2) - z;
            double square = 0.01 + dx * dx + dy * dy + dz * dz,
                   strength = array_at(&in, other, 3) / (square * sqrt(square));
            pull[0] += dx * strength;
            pull[1] += dy * strength;
            pull[2] += dz * strength;
        }
        for (uint64_t i = 4 * row < first ? first : 4 * row; i < end && i < 4 * row + 4; i++)
            p->expected[i] = pull[i % 4];
    }
}

static bool quaternions_fit(const Problem *p) {
    return same_shape(p) && p->output->columns == 4 && array_has_shape(&p->inputs[1], p->output->rows, 4);
}

// a * b + a, where a row is x, y, z and w.
static void quaternions(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++) {
        double a[4], b[4];
        for (uint64_t k = 0; k < 4; k++) {
            a[k] = array_at(&p->inputs[0], i / 4, k);
            b[k] = array_at(&p->inputs[1], i / 4, k);
        }
        uint64_t k = i % 4, next = (k + 1) % 3, last = (k + 2) % 3;
        p->expected[i] = a[k] + (k == 3 ? a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2]
                                        : a[3] * b[k] + b[3] * a[k] + a[next] * b[last] - a[last] * b[next]);
    }
}

// From here on, each column of a buffer holds one small matrix or one signal.
static bool trace_fits(const Problem *p) {
    int64_t side = p->numbers[0];
    return side > 0 && side <= LARGEST_SIDE &&
           array_has_shape(&p->inputs[0], (uint64_t)(side * side), array_count(p->output));
}

static void square_matrix(double *cells, uint64_t side) {
    double product[LARGEST_SIDE * LARGEST_SIDE];
    for (uint64_t i = 0; i < side * side; i++) {
        product[i] = 0;
        for (uint64_t k = 0; k < side; k++)
            product[i] += cells[i / side * side + k] * cells[k * side + i % side];
    }
    memcpy(cells, product, side * side * sizeof *cells);
}

static void trace_of_eighth_power(const Problem *p, uint64_t first, uint64_t end) {
    uint64_t side = (uint64_t)p->numbers[0];
    double cells[LARGEST_SIDE * LARGEST_SIDE] = {0};
    for (uint64_t column = first; column < end; column++) {
        for (uint64_t i = 0; i < side * side; i++)
            cells[i] = array_at(&p->inputs[0], i, column);
        for (int power = 1; power < 8; power *= 2)
            square_matrix(cells, side);
        p->expected[column] = 0;
        for (uint64_t i = 0; i < side; i++)
            p->expected[column] += cells[i * side + i];
    }
}

// The numbers are how many columns the small matrices of each input have.
static bool kronecker_fits(const Problem *p) {
    for (int i = 0; i < 2; i++)
        if (p->numbers[i] < 1 || p->inputs[i].rows % (uint64_t)p->numbers[i] ||
            p->inputs[i].columns != p->output->columns)
            return false;
    return p->output->rows == p->inputs[0].rows * p->inputs[1].rows;
}

static void kronecker(const Problem *p, uint64_t first, uint64_t end) {
    uint64_t a_width = (uint64_t)p->numbers[0], b_width = (uint64_t)p->numbers[1],
             b_height = p->inputs[1].rows / b_width;
    for (uint64_t i = first; i < end; i++) {
        uint64_t cell = i / p->output->columns, which = i % p->output->columns;
        uint64_t row = cell / (a_width * b_width), column = cell % (a_width * b_width);
        p->expected[i] = array_at(&p->inputs[0], row / b_height * a_width + column / b_width, which) *
                         array_at(&p->inputs[1], row % b_height * b_width + column % b_width, which);
    }
}

static bool transform_fits(const Problem *p) {
    uint64_t points = p->output->rows;
    return same_shape(p) && points <= MOST_POINTS && !(points & (points - 1));
}

// The power at each frequency, by a plain DFT, of a square wave of numbers[0] periods with a quarter of the input
// added.
static void square_wave_spectrum(const Problem *p, uint64_t first, uint64_t end) {
    uint64_t points = p->output->rows, tone = (uint64_t)p->numbers[0];
    double cosines[MOST_POINTS] = {0}, sines[MOST_POINTS] = {0};
    for (uint64_t j = 0; j < points; j++) {
        cosines[j] = cos(2 * M_PI * (double)j / (double)points);
        sines[j] = sin(2 * M_PI * (double)j / (double)points);
    }
    for (uint64_t i = first; i < end; i++) {
        uint64_t k = i / p->output->columns, signal = i % p->output->columns;
        double real = 0, imaginary = 0;
        for (uint64_t j = 0; j < points; j++) {
            double sample = (tone * j & points / 2 ? -1 : 1) + array_at(&p->inputs[0], j, signal) / 4;
            real += sample * cosines[j * k & (points - 1)];
            imaginary -= sample * sines[j * k & (points - 1)];
        }
        p->expected[i] = real * real + imaginary * imaginary;
    }
}

static void hadamard(const Problem *p, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++) {
        uint64_t k = i / p->output->columns, signal = i % p->output->columns;
        p->expected[i] = 0;
        for (uint64_t j = 0; j < p->output->rows; j++)
            p->expected[i] += (__builtin_parityll(j & k) ? -1 : 1) * array_at(&p->inputs[0], j, signal);
    }
}

#define TRANSFORM_SHAPES M_("two matrices of one shape, whose rows number a power of two up to 1024")

const Reference numerics_references[] = {
    {"piece-maxima", 1, M_("a piece's length, and an output for each piece"), piece_maxima_fit, .compute = piece_maxima,
     .number_count = 1},
    {"piece-prefix-sums", 1, M_("a piece's length, and an output of the input's shape"), piece_prefix_sums_fit,
     .compute = piece_prefix_sums, .whole = true, .number_count = 1},
    {"sum-dot-norm", 2, M_("two inputs of one length, and an output of three elements"), sum_dot_norm_fit,
     .compute = sum_dot_norm, .whole = true},
    {"rod-temperatures", 1, M_("two matrices of one shape, with at most 4096 columns"), rods_fit, .compute = rods,
     .whole = true},
    {"cluster-gravity", 1, M_("a cluster's size, and two matrices of one shape with four columns"), gravity_fits,
     .compute = gravity, .number_count = 1},
    {"quaternion-multiply-add", 2, M_("three matrices of one shape with four columns"), quaternions_fit,
     .compute = quaternions},
    {"trace-of-eighth-power", 1, M_("a side up to 16, a row for each cell, and an output for each column"), trace_fits,
     .compute = trace_of_eighth_power, .number_count = 1},
    {"kronecker", 2, M_("two widths, and in each buffer a row for each cell and equally many columns"), kronecker_fits,
     .compute = kronecker, .number_count = 2},
    {"square-wave-spectrum", 1, TRANSFORM_SHAPES, transform_fits, .compute = square_wave_spectrum, .number_count = 1},
    {"hadamard", 1, TRANSFORM_SHAPES, transform_fits, .compute = hadamard},
    {0},
};
