#include "checks/array.h"

#include "base/hash.h"
#include "base/parallel.h"

#include <math.h>

enum { FILL_PIECE = 1 << 16 };

const char *element_type_name(ElementType type) {
#define X(name, ...) #name,
    return (const char *[]){ELEMENT_TYPES(X)}[type];
#undef X
}

unsigned element_size(ElementType type) {
#define X(name, Type, ...) sizeof(Type),
    static const unsigned sizes[] = {ELEMENT_TYPES(X)};
#undef X
    return sizes[type];
}

// An integer wraps into its type.
void array_set(const Array *array, uint64_t index, double value) {
    if (array->type == ELEMENT_f32) {
        ((float *)array->data)[index] = (float)value;
    } else if (array->type == ELEMENT_f64) {
        ((double *)array->data)[index] = value;
    } else if (element_is_real(array->type)) {
        ((uint16_t *)array->data)[index] = array->type == ELEMENT_f16 ? half_from_real(value) : bfloat_from_real(value);
    } else {
        int64_t whole = fabs(value) < 0x1p63 ? (int64_t)floor(value) : 0;
        if (element_size(array->type) == 4)
            ((uint32_t *)array->data)[index] = (uint32_t)whole;
        else if (element_size(array->type) == 1)
            ((uint8_t *)array->data)[index] = (uint8_t)whole;
        else
            ((int64_t *)array->data)[index] = whole;
    }
}

bool array_is_poison(const Array *array, uint64_t index) {
    uint64_t size = element_size(array->type), offset = index * size;
    const uint32_t poison_words[] = {element_poison(array->type), POISON};
    return memcmp((const char *)array->data + offset, (const char *)poison_words + offset % 4, size) == 0;
}

static void poison(const Array *array, uint64_t index) {
    uint64_t size = element_size(array->type), offset = index * size;
    const uint32_t poison_words[] = {element_poison(array->type), POISON};
    memcpy((char *)array->data + offset, (const char *)poison_words + offset % 4, size);
}

double array_sum(const Array *array, uint64_t count) {
    double sum = 0;
    switch (array->type) {
#define X(name, Type, value_of)                                                                                        \
    case ELEMENT_##name:                                                                                               \
        for (uint64_t i = 0; i < count; i++)                                                                           \
            sum += value_of(((const Type *)array->data)[i]);                                                           \
        break;
        ELEMENT_TYPES(X)
#undef X
    }
    return sum;
}

// Any element's number is had without those before it, so the cores can share the work. The mixer is SplitMix64's.
static uint64_t random_bits(uint64_t seed, uint64_t index) {
    uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static double from_table(const Array *array, Fill fill, uint64_t index) {
    double value = data_table_at(fill.table, fill.fit, array->is_matrix ? array->rows : 0, array->columns, index),
           light = fill.low + (fill.high - fill.low) * value;
    return !fill.table->channels ? value : element_is_real(array->type) ? light : round(light);
}

static double draw(const Array *array, Fill fill, uint64_t seed, uint64_t index) {
    if (fill.table)
        return from_table(array, fill, index);
    uint64_t bits = random_bits(seed, index);
    double unit = (double)(uint32_t)(bits >> 40) * 0x1p-24, other = (double)(uint32_t)(bits & 0xffffff) * 0x1p-24;
    double range = fill.high - fill.low;
    switch (fill.distribution) {
    case DISTRIBUTION_UNIFORM: return fill.low + range * unit;
    case DISTRIBUTION_NORMAL:
        return fill.low + range * sqrtf(-2 * logf((float)(1 - unit))) * cosf((float)(2 * M_PI * other));
    case DISTRIBUTION_SKEWED: return other < 0.9 ? fill.low : fill.low + range * unit;
    case DISTRIBUTION_WHOLE: return floor(fill.low + range * unit);
    case DISTRIBUTION_BITS: return floor(fill.low + range * (double)(uint32_t)(bits >> 32) * 0x1p-32);
    case DISTRIBUTION_INDEX: return fill.low + (double)index;
    }
    return 0;
}

static ArraySource source_of(const Array *array, Fill fill) {
    return (ArraySource){fill, hash_lasting_seed(array->name) ^ (fill.seed ? random_bits(0, fill.seed) : 0), 0};
}

ArraySource *array_source(Arena *arena, const Array *array, Fill fill) {
    ArraySource *source = ARENA_NEW(arena, ArraySource, 1);
    *source = source_of(array, fill);
    return source;
}

double array_draw(const Array *array, uint64_t index) {
    const Array one = {.type = array->type, .data = &(uint64_t){0}};
    array->source->reads++;
    array_set(&one, 0,
              draw(array, array->source->fill, array->source->seed,
                   index / array->pitch * array->columns + index % array->pitch));
    return array_get(&one, 0);
}

void array_fill_part(const Array *whole, uint64_t first, uint64_t end) {
    const Array array = *whole;
    const ArraySource source = *array.source;
    for (uint64_t i = first, row = first / array.pitch, column = first % array.pitch; i < end; i++) {
        if (column < array.columns)
            array_set(&array, i, draw(&array, source.fill, source.seed, row * array.columns + column));
        else
            poison(&array, i);
        if (++column == array.pitch) {
            column = 0;
            row++;
        }
    }
}

static void fill_piece(void *array, uint64_t first, uint64_t end) {
    array_fill_part(array, first, end);
}

bool array_fill(const Array *array, Fill fill, Control *control) {
    ArraySource source = source_of(array, fill);
    Array filled = *array;
    filled.source = &source;
    return parallel_for(control, array->rows * array->pitch, FILL_PIECE, fill_piece, &filled);
}
