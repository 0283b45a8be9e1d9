// The arithmetic of a cuBLAS call. OpenBLAS knows floats and doubles, so other types are converted on the way.
#include "base/library.h"
#include "context/blas.h"
#include "sim/number.h"

#include <pthread.h>
#include <stdlib.h>

enum { BY_COLUMNS = 102, PLAIN = 111, TRANSPOSED = 112, TF32_DROPPED_BITS = 13 };

// Each exists as cblas_sNAME for floats and as cblas_dNAME for doubles.
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
// clang-format off
#define BLAS_FUNCTIONS(X, T, p) \
    X(p##gemm, void, int, int, int, int, int, int, T, const T *, int, const T *, int, T, T *, int) \
    X(p##gemv, void, int, int, int, int, T, const T *, int, const T *, int, T, T *, int) \
    X(p##ger, void, int, int, int, T, const T *, int, const T *, int, T *, int) \
    X(p##axpy, void, int, T, const T *, int, T *, int) \
    X(p##scal, void, int, T, T *, int) \
    X(p##copy, void, int, const T *, int, T *, int) \
    X(p##swap, void, int, T *, int, T *, int) \
    X(p##dot, T, int, const T *, int, const T *, int) \
    X(p##nrm2, T, int, const T *, int) \
    X(p##asum, T, int, const T *, int)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
#define X(name, result, ...) result (*name)(__VA_ARGS__); // NOLINT(bugprone-macro-parentheses)
    BLAS_FUNCTIONS(X, float, s)
    BLAS_FUNCTIONS(X, double, d)
#undef X
} OpenBlas;

static OpenBlas library;

bool blas_load_library(Error *error) {
#define X(name, ...) {"cblas_" #name, offsetof(OpenBlas, name)},
    static const LibrarySymbol symbols[] = {BLAS_FUNCTIONS(X, float, s) BLAS_FUNCTIONS(X, double, d)};
#undef X
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool loaded;
    pthread_mutex_lock(&lock);
    bool ok = loaded = loaded || library_load("libopenblas.so.0", symbols, COUNT_OF(symbols), &library, &(Error){0});
    pthread_mutex_unlock(&lock);
    return ok ||
           FAIL(error, ERROR_UNAVAILABLE,
                "the simulator's cuBLAS needs OpenBLAS, and libopenblas.so.0 does not load: install it, on Debian "
                "and Ubuntu as libopenblas0");
}

size_t blas_type_size(BlasType type) {
    return type == BLAS_DOUBLE ? 8 : type == BLAS_INT8 ? 1 : type == BLAS_HALF || type == BLAS_BFLOAT ? 2 : 4;
}

typedef union {
    float single;
    double real;
    uint16_t bits;
    int8_t byte;
    int32_t whole;
} Number;

double blas_read(BlasType type, const void *element) {
    Number number;
    memcpy(&number, element, blas_type_size(type));
    switch (type) {
    case BLAS_FLOAT: return number.single;
    case BLAS_DOUBLE: return number.real;
    case BLAS_HALF: return half_to_real(number.bits);
    case BLAS_BFLOAT: return bfloat_to_real(number.bits);
    case BLAS_INT8: return number.byte;
    default: return number.whole;
    }
}

static void write_element(BlasType type, void *element, double value) {
    Number number;
    switch (type) {
    case BLAS_FLOAT: number.single = (float)value; break;
    case BLAS_DOUBLE: number.real = value; break;
    case BLAS_HALF: number.bits = half_from_real(value); break;
    case BLAS_BFLOAT: number.bits = bfloat_from_real(value); break;
    default: number.whole = (int32_t)fmin(fmax(value, INT32_MIN), INT32_MAX);
    }
    memcpy(element, &number, blas_type_size(type));
}

// To the nearest, and a tie to even.
static double to_tf32(double value) {
    uint32_t bits = bits_of_float((float)value), unit = 1U << TF32_DROPPED_BITS;
    return isnan(value) ? value : float_of_bits((bits + unit / 2 - 1 + !!(bits & unit)) & ~(unit - 1));
}

static void *element_at(const BlasOperand *operand, void *memory, int row, int column) {
    return (char *)memory + (row + column * llabs(operand->leading)) * (int64_t)blas_type_size(operand->type);
}

// An operand as OpenBLAS gets it.
typedef struct {
    void *data;
    int leading, order;
    bool is_copy;
} View;

static View view_of(const BlasOperand *operand, void *memory, BlasType type, bool in_tf32) {
    View view = {memory, operand->leading, operand->transposed ? TRANSPOSED : PLAIN, false};
    if (!memory || (operand->type == type && operand->leading && !in_tf32))
        return view;
    size_t size = blas_type_size(type);
    char *next = view.data = must(malloc((size_t)operand->rows * (size_t)operand->columns * size + 1));
    for (int column = 0; column < operand->columns; column++)
        for (int row = 0; row < operand->rows; row++, next += size) {
            double value = blas_read(operand->type, element_at(operand, memory, row, column));
            write_element(type, next, in_tf32 ? to_tf32(value) : value);
        }
    view.leading = operand->leading < 0 ? -1 : operand->rows ? operand->rows : 1;
    view.is_copy = true;
    return view;
}

static void write_back(const BlasOperand *operand, void *memory, BlasType type, View view) {
    const char *next = view.data;
    for (int column = 0; view.is_copy && column < operand->columns; column++)
        for (int row = 0; row < operand->rows; row++, next += blas_type_size(type))
            write_element(operand->type, element_at(operand, memory, row, column), blas_read(type, next));
}

static double scaled_element(const BlasOperand *operand, void *memory, double scale, int row, int column) {
    if (!memory)
        return 0;
    return scale * blas_read(operand->type, operand->transposed ? element_at(operand, memory, column, row)
                                                                : element_at(operand, memory, row, column));
}

// BLAS has no such function. With no A and no B, it clears C.
static void add_matrices(const BlasOperand *a, void *in_a, double alpha, const BlasOperand *b, void *in_b, double beta,
                         const BlasOperand *c, void *out) {
    for (int column = 0; column < c->columns; column++)
        for (int row = 0; row < c->rows; row++)
            write_element(c->type, element_at(c, out, row, column),
                          scaled_element(a, in_a, alpha, row, column) + scaled_element(b, in_b, beta, row, column));
}

// The first of the largest or the smallest, counted from 1.
static int find_extreme(const BlasOperand *x, void *memory, bool largest) {
    int best = 0;
    double extreme = 0;
    for (int i = 0; i < x->columns; i++) {
        double size = fabs(blas_read(x->type, element_at(x, memory, 0, i)));
        if (!best || (largest ? size > extreme : size < extreme)) {
            best = i + 1;
            extreme = size;
        }
    }
    return best;
}

#define RUN_IN(T, p)                                                                                                   \
    static double run_in_##T(const BlasCall *call, View a, View b, View c, T alpha, T beta) {                          \
        const BlasOperand *first = &call->operands[BLAS_A], *out = &call->operands[BLAS_C];                            \
        int m = out->rows, n = out->columns, k = first->transposed ? first->rows : first->columns;                     \
        switch (call->operation) {                                                                                     \
        case BLAS_GEMM:                                                                                                \
            library.p##gemm(BY_COLUMNS, a.order, b.order, m, n, k, alpha, a.data, a.leading, b.data, b.leading, beta,  \
                            c.data, c.leading);                                                                        \
            break;                                                                                                     \
        case BLAS_GEMV:                                                                                                \
            library.p##gemv(BY_COLUMNS, a.order, first->rows, first->columns, alpha, a.data, a.leading, b.data,        \
                            b.leading, beta, c.data, c.leading);                                                       \
            break;                                                                                                     \
        case BLAS_GER:                                                                                                 \
            library.p##ger(BY_COLUMNS, m, n, alpha, a.data, a.leading, b.data, b.leading, c.data, c.leading);          \
            break;                                                                                                     \
        case BLAS_AXPY: library.p##axpy(n, alpha, a.data, a.leading, c.data, c.leading); break;                        \
        case BLAS_SCAL: library.p##scal(n, alpha, c.data, c.leading); break;                                           \
        case BLAS_COPY: library.p##copy(n, a.data, a.leading, c.data, c.leading); break;                               \
        case BLAS_SWAP: library.p##swap(n, a.data, a.leading, c.data, c.leading); break;                               \
        case BLAS_DOT: return library.p##dot(k, a.data, a.leading, b.data, b.leading);                                 \
        case BLAS_NRM2: return library.p##nrm2(k, a.data, a.leading);                                                  \
        default: return library.p##asum(k, a.data, a.leading);                                                         \
        }                                                                                                              \
        return 0;                                                                                                      \
    }
RUN_IN(float, s)
RUN_IN(double, d)

// Sums of products of bytes are exact in doubles.
static void compute_in_library(const BlasCall *call, void *const memory[3], double alpha, double beta) {
    const BlasOperand *operands = call->operands, *out = &operands[BLAS_C];
    BlasType type = out->type == BLAS_DOUBLE || out->type == BLAS_INT32 ? BLAS_DOUBLE : BLAS_FLOAT;
    View views[3];
    for (int i = 0; i < 3; i++)
        views[i] = view_of(&operands[i], memory[i], type, call->in_tf32 && i != BLAS_C);
    double result = type == BLAS_DOUBLE ? run_in_double(call, views[0], views[1], views[2], alpha, beta)
                                        : run_in_float(call, views[0], views[1], views[2], (float)alpha, (float)beta);
    if (call->operation >= BLAS_DOT)
        write_element(out->type, memory[BLAS_C], result);
    else
        write_back(out, memory[BLAS_C], type, views[BLAS_C]);
    for (int i = 0; i < 3; i++)
        free(views[i].is_copy ? views[i].data : NULL);
}

void blas_compute(const BlasCall *call, void *const memory[3], double alpha, double beta) {
    const BlasOperand *a = &call->operands[BLAS_A], *b = &call->operands[BLAS_B], *c = &call->operands[BLAS_C];
    BlasOperation operation = call->operation;
    void *out = memory[BLAS_C];
    if (operation == BLAS_GEAM)
        add_matrices(a, memory[BLAS_A], alpha, b, memory[BLAS_B], beta, c, out);
    else if (operation == BLAS_AMAX || operation == BLAS_AMIN)
        write_element(c->type, out, memory[BLAS_A] ? find_extreme(a, memory[BLAS_A], operation == BLAS_AMAX) : 0);
    else if (memory[BLAS_A] || operation == BLAS_SCAL)
        compute_in_library(call, memory, alpha, beta);
    else if (operation != BLAS_GER && operation != BLAS_AXPY) // there are no products, so C is only scaled
        add_matrices(a, NULL, 0, c, beta != 0 ? out : NULL, beta, c, out);
}
