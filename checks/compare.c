#include "checks/compare.h"

#include "base/arena.h"
#include "base/parallel.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>

enum { COMPARE_PIECE = 1 << 16 };

typedef struct {
    const Array *got;
    const double *expected;
    Tolerance tolerance;
    pthread_mutex_t lock;
    Comparison total;
} Comparing;

static void tally(uint64_t *count, uint64_t *first, uint64_t more, uint64_t first_of_more) {
    if (more && (!*count || first_of_more < *first))
        *first = first_of_more;
    *count += more;
}

// The usual piece has no padding and nothing wrong. With the type known and nothing to count, that is quickly seen.
static bool is_all_right(const Comparing *comparing, uint64_t first, uint64_t end) {
    const Array *got = comparing->got;
    const Tolerance tolerance = comparing->tolerance;
    const double *expected = comparing->expected;
    uint64_t i = first;
    switch (got->type) {
#define X(name, Type, value_of)                                                                                        \
    case ELEMENT_##name:                                                                                               \
        for (const Type *values = got->data;                                                                           \
             i < end && element_is_right(value_of(values[i]), expected[i], ELEMENT_##name, tolerance);)                \
            i++;                                                                                                       \
        break;
        ELEMENT_TYPES(X)
#undef X
    }
    return i == end;
}

static void compare_piece(void *context, uint64_t first, uint64_t end) {
    Comparing *comparing = context;
    const Array got = *comparing->got;
    if (got.pitch == got.columns && is_all_right(comparing, first, end))
        return;
    Comparison piece = {0}, *total = &comparing->total;
    for (uint64_t i = first, row = first / got.pitch, column = first % got.pitch; i < end; i++) {
        if (column >= got.columns)
            tally(&piece.padding, &piece.first_padding, !array_is_poison(&got, i), i);
        else if (!element_is_right(array_get(&got, i), comparing->expected[row * got.columns + column], got.type,
                                   comparing->tolerance)) {
            bool unwritten = array_is_poison(&got, i);
            tally(&piece.unwritten, &piece.first_unwritten, unwritten, i);
            tally(&piece.wrong, &piece.first_wrong, !unwritten, i);
        }
        if (++column == got.pitch) {
            column = 0;
            row++;
        }
    }
    pthread_mutex_lock(&comparing->lock);
    tally(&total->wrong, &total->first_wrong, piece.wrong, piece.first_wrong);
    tally(&total->unwritten, &total->first_unwritten, piece.unwritten, piece.first_unwritten);
    tally(&total->padding, &total->first_padding, piece.padding, piece.first_padding);
    pthread_mutex_unlock(&comparing->lock);
}

bool compare(const Array *got, const double *expected, Tolerance tolerance, Control *control, Comparison *comparison) {
    Comparing comparing = {got, expected, tolerance, PTHREAD_MUTEX_INITIALIZER, {0}};
    bool finished = parallel_for(control, got->rows * got->pitch, COMPARE_PIECE, compare_piece, &comparing);
    *comparison = comparing.total;
    return finished;
}

const char *comparison_element(Arena *arena, const Array *array, uint64_t index) {
    return array->is_matrix ? arena_format(arena, "%s[%" PRIu64 "][%" PRIu64 "]", array->name, index / array->pitch,
                                           index % array->pitch)
                            : arena_format(arena, "%s[%" PRIu64 "]", array->name, index);
}

static Label value_label(const Array *array, double value) {
    Label label;
    snprintf(label.text, sizeof label.text, "%.*g", element_digits(array->type), value);
    return label;
}

const char *comparison_values(Arena *arena, const Array *got, double expected, uint64_t index) {
    const char *element = comparison_element(arena, got, index);
    Label wanted = value_label(got, expected);
    return array_is_poison(got, index) ? arena_format(arena, M_("%s: got nothing, expected %s"), element, wanted.text)
                                       : arena_format(arena, M_("%s: got %s, expected %s"), element,
                                                      value_label(got, array_get(got, index)).text, wanted.text);
}

static const char *values_words(Arena *arena, const Array *got, const double *expected, uint64_t index) {
    return comparison_values(arena, got, expected[index / got->pitch * got->columns + index % got->pitch], index);
}

static void add_differences(Arena *arena, const Comparison *c, const Array *got, const double *expected, Text *words) {
    uint64_t differing = c->wrong + c->unwritten;
    if (array_count(got) == 1)
        text_add(words, M_("The only element differs:"));
    else
        text_format(words, MP_("%s of %s elements differs:", "%s of %s elements differ:", differing),
                    label_count(differing).text, label_count(array_count(got)).text);
    if (c->wrong)
        text_format(words, " %s%s",
                    arena_format(arena, MP_("%s wrong, first %s", "%s wrong, first %s", c->wrong),
                                 label_count(c->wrong).text, values_words(arena, got, expected, c->first_wrong)),
                    c->unwritten ? ";" : ".");
    if (c->unwritten)
        text_format(words, " %s.",
                    arena_format(arena, MP_("%s never written, first %s", "%s never written, first %s", c->unwritten),
                                 label_count(c->unwritten).text,
                                 values_words(arena, got, expected, c->first_unwritten)));
}

void comparison_describe(const Comparison *c, const Array *got, const double *expected, Text *words) {
    Arena arena = {0};
    uint64_t count = array_count(got);
    if (count == 1 && !c->padding)
        text_format(words,
                    c->unwritten ? M_("The 1 element was never written.") " %s."
                    : c->wrong   ? M_("The 1 element differs.") " %s."
                                 : "%s.",
                    values_words(&arena, got, expected, 0));
    else if (c->wrong || c->unwritten)
        add_differences(&arena, c, got, expected, words);
    else
        text_format(words, MP_("The %s element matches the reference.", "All %s elements match the reference.", count),
                    label_count(count).text);
    if (c->padding) {
        text_add(words, " ");
        text_format(words,
                    MP_("The padding between rows was written in %s place, first at %s.",
                        "The padding between rows was written in %s places, first at %s.", c->padding),
                    label_count(c->padding).text, comparison_element(&arena, got, c->first_padding));
    }
    arena_free(&arena);
}
