// A buffer's contents on the host: a vector, or a matrix whose rows may be padded.
#pragma once
#include "base/arena.h"
#include "base/control.h"
#include "base/floats.h"
#include "base/text.h"
#include "checks/data_file.h"

// Each with the C type that stores it, and what makes a double of that.
// clang-format off
#define ELEMENT_TYPES(X) \
    X(f32, float, (double)) X(f64, double, (double)) X(i32, int32_t, (double)) X(u32, uint32_t, (double)) \
    X(i64, int64_t, (double)) X(u64, uint64_t, (double)) X(u8, uint8_t, (double)) X(i8, int8_t, (double)) \
    X(f16, uint16_t, half_to_real) X(bf16, uint16_t, bfloat_to_real)
// clang-format on
#define ELEMENT_NAMES "f32 f64 i32 u32 i64 u64 u8 i8 f16 bf16"

#define X(name, ...) ELEMENT_##name,
typedef enum { ELEMENT_TYPES(X) } ElementType;
#undef X

typedef struct {
    const char *name;
    ElementType type;
    uint64_t rows, columns; // a vector has one row
    uint64_t pitch;         // elements from one row to the next
    bool is_matrix;
    void *data;
    struct ArraySource *source; // of an input that is made in parts. With no `data`, each read works out its element
} Array;

double array_draw(const Array *array, uint64_t index);

// What memory holds before anything writes it: a NaN as a float and as a double, and an unlikely integer.
#define POISON 0x7ffda5c3U

const char *element_type_name(ElementType type);
unsigned element_size(ElementType type);

// For a buffer of this type. The lower half of POISON is an ordinary number in the 16-bit formats.
static inline uint32_t element_poison(ElementType type) {
    return element_size(type) == 2 ? (POISON >> 16) * 0x10001 : POISON;
}

static inline bool element_is_real(ElementType type) {
    return type == ELEMENT_f32 || type == ELEMENT_f64 || type == ELEMENT_f16 || type == ELEMENT_bf16;
}

// The nearest value of a real type. An integer type leaves it as it is.
static inline double element_rounded(ElementType type, double value) {
    return type == ELEMENT_f32    ? (float)value
           : type == ELEMENT_f16  ? half_to_real(half_from_real(value))
           : type == ELEMENT_bf16 ? bfloat_to_real(bfloat_from_real(value))
                                  : value;
}

// How many decimal digits tell any two of its values apart.
static inline int element_digits(ElementType type) {
    return type == ELEMENT_f32 ? 9 : type == ELEMENT_f16 || type == ELEMENT_bf16 ? 5 : 17;
}

static inline uint64_t array_count(const Array *array) {
    return array->rows * array->columns;
}

static inline uint64_t array_bytes(const Array *array) {
    return array->rows * array->pitch * element_size(array->type);
}

// These take the index in memory, which counts padding.
static inline double array_get(const Array *array, uint64_t index) {
    if (__builtin_expect(!array->data, false))
        return array_draw(array, index);
    switch (array->type) {
#define X(name, Type, value_of)                                                                                        \
    case ELEMENT_##name: return value_of(((const Type *)array->data)[index]);
        ELEMENT_TYPES(X)
#undef X
    }
    return 0;
}

static inline double array_at(const Array *array, uint64_t row, uint64_t column) {
    return array_get(array, row * array->pitch + column);
}

// The element with this number, counted without padding.
static inline double array_nth(const Array *array, uint64_t number) {
    return array->pitch == array->columns ? array_get(array, number)
                                          : array_at(array, number / array->columns, number % array->columns);
}

static inline bool array_has_shape(const Array *array, uint64_t rows, uint64_t columns) {
    return array->rows == rows && array->columns == columns;
}

void array_set(const Array *array, uint64_t index, double value);
bool array_is_poison(const Array *array, uint64_t index);

// Of the first `count` elements in memory, on one core, in double precision.
double array_sum(const Array *array, uint64_t count);

#define DISTRIBUTION_NAMES "uniform normal skewed index whole bits"
typedef enum {
    DISTRIBUTION_UNIFORM,
    DISTRIBUTION_NORMAL,
    DISTRIBUTION_SKEWED,
    DISTRIBUTION_INDEX,
    DISTRIBUTION_WHOLE,
    DISTRIBUTION_BITS
} Distribution;

typedef struct {
    Distribution distribution;
    double low, high;
    uint64_t seed;
    const DataTable *table; // in place of the distribution; or NULL. A picture's black and white are `low` and `high`
    DataFit fit;
} Fill;

// The same name and fill give the same numbers on every machine. Padding is poisoned. False if it was stopped.
bool array_fill(const Array *array, Fill fill, Control *control);

typedef struct ArraySource {
    Fill fill;
    uint64_t seed;
    uint64_t reads; // by array_draw
} ArraySource;

ArraySource *array_source(Arena *arena, const Array *array, Fill fill);
void array_fill_part(const Array *whole, uint64_t first, uint64_t end); // from its source, by indices in memory
