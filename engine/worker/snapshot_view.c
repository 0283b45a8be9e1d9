// Windows on a snapshot's buffers, reduced to a pane's size, and one element in full.
#include "base/parallel.h"
#include "worker/snapshot.h"

#include <math.h>

enum { MOST_WINDOWS = 8, MOST_CELLS = 1 << 15, CELLS_A_PIECE = 16 };

// Elements are numbered without the padding.
typedef struct {
    const Snapshot *snapshot;
    Array array;
    const Array *expected; // NULL if the check has none
    Tolerance tolerance;
    const BufferAuthors *followed; // NULL if its threads are not known
    bool is_input, may_be_marked;
} Viewed;

typedef struct {
    uint64_t element; // that stands for the cell
    int marks;
    Author author;
    double means[3]; // of an image's channels
} Reduced;

typedef struct {
    Viewed viewed;
    uint64_t left, top, across, down, columns, rows;
    uint64_t channels; // of an image; else 0
    bool peaks, authors;
    Reduced *cells;
} Reduction;

static bool find_viewed(const Snapshot *snapshot, const json_t *part, Viewed *viewed) {
    for (int i = 0; i < snapshot->count; i++) {
        const BufferCopy *shot = &snapshot->shots[i];
        if (!text_is(shot->array.name, json_text_at(part, "buffer")) || !shot->array.data)
            continue;
        bool followed = i < snapshot->authors.buffer_count && snapshot->authors.buffers[i].entries;
        *viewed = (Viewed){snapshot,
                           shot->array,
                           shot->expected.data ? &shot->expected : NULL,
                           shot->tolerance,
                           followed ? &snapshot->authors.buffers[i] : NULL,
                           shot->is_input,
                           shot->may_differ};
        // A program's memory has no shape, so the picture chooses one.
        uint64_t width = (uint64_t)json_integer_value(json_object_get(part, "row_length"));
        if (snapshot->is_replay && width && width <= shot->array.columns) {
            viewed->array.rows = shot->array.columns / width;
            viewed->array.columns = viewed->array.pitch = width;
        }
        return true;
    }
    return false;
}

static uint64_t index_of(const Array *array, uint64_t element) {
    return array->pitch == array->columns ? element
                                          : element / array->columns * array->pitch + element % array->columns;
}

static double expected_at(const Viewed *viewed, uint64_t element) {
    return array_get(viewed->expected, element);
}

// What the program's own launch leaves without a value is still shown as such.
static bool is_as_expected(const Viewed *viewed, uint64_t index, uint64_t element) {
    if (!viewed->expected)
        return false;
    double got = array_get(&viewed->array, index), expected = expected_at(viewed, element);
    if (viewed->snapshot->is_replay && array_is_poison(&viewed->array, index))
        return false;
    return element_is_right(got, expected, viewed->array.type, viewed->tolerance) ||
           (viewed->snapshot->is_replay && isnan(got) && isnan(expected));
}

static int marks_of(const Viewed *viewed, uint64_t element, bool authors) {
    const Array *array = &viewed->array;
    uint64_t index = index_of(array, element);
    int marks = 0;
    if (viewed->may_be_marked && !is_as_expected(viewed, index, element))
        marks = array_is_poison(array, index) ? MARK_UNWRITTEN : viewed->expected ? MARK_WRONG : 0;
    if (authors && viewed->followed) {
        Author author = authors_of(viewed->followed, index);
        marks |= !author.known ? MARK_UNTOUCHED : author.several ? MARK_SEVERAL : 0;
    }
    return marks;
}

static double weight_of(const Viewed *viewed, uint64_t element) {
    return fabs(viewed->expected ? expected_at(viewed, element) : array_nth(&viewed->array, element));
}

// A cell shows one real element: its first, or its largest. The marks are those of all, so that none is lost.
static Reduced reduce_cell(const Reduction *r, uint64_t left, uint64_t top) {
    const Viewed *viewed = &r->viewed;
    const Array *array = &viewed->array;
    Reduced cell = {.element = top * array->columns + left};
    if (!r->peaks && !r->authors && !viewed->may_be_marked)
        return cell;
    for (uint64_t y = top; y - top < r->down && y < array->rows; y++) {
        for (uint64_t x = left; x - left < r->across && x < array->columns; x++) {
            uint64_t element = y * array->columns + x;
            cell.marks |= marks_of(viewed, element, r->authors);
            if (r->authors && !cell.author.known)
                cell.author = authors_of(viewed->followed, y * array->pitch + x);
            if (r->peaks && weight_of(viewed, element) > weight_of(viewed, cell.element))
                cell.element = element;
        }
    }
    return cell;
}

// Of a large cell, a few pixels along each side are enough.
static void average_cell(const Reduction *r, uint64_t left, uint64_t top, double *means) {
    enum { SAMPLES = 16 };
    const Array *array = &r->viewed.array;
    uint64_t across = (r->across / r->channels / SAMPLES + 1) * r->channels, count = 0;
    for (uint64_t y = top; y - top < r->down && y < array->rows; y += r->down / SAMPLES + 1)
        for (uint64_t x = left; x - left < r->across && x + r->channels <= array->columns; x += across, count++)
            for (uint64_t i = 0; i < r->channels; i++)
                means[i] += array_at(array, y, x + i);
    for (uint64_t i = 0; count && i < r->channels; i++)
        means[i] /= (double)count;
}

static void reduce_piece(void *context, uint64_t first, uint64_t end) {
    const Reduction *r = context;
    for (uint64_t i = first; i < end; i++) {
        uint64_t left = r->left + i % r->columns * r->across, top = r->top + i / r->columns * r->down;
        r->cells[i] = reduce_cell(r, left, top);
        if (r->channels)
            average_cell(r, left, top, r->cells[i].means);
    }
}

static uint64_t bounded(const json_t *object, const char *key, uint64_t least, uint64_t most) {
    return (uint64_t)fmin(fmax(json_number_at(object, key), (double)least), (double)most);
}

static json_t *real_or_null(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *cell_json(const Reduction *r, const Reduced *cell) {
    const Viewed *viewed = &r->viewed;
    if (r->authors)
        return json_pack("[i I i i]", cell->marks, cell->author.known ? (json_int_t)cell->author.block : -1,
                         cell->author.thread, cell->author.launch);
    json_t *json = json_pack("[i o o*]", cell->marks, real_or_null(array_nth(&viewed->array, cell->element)),
                             viewed->expected ? real_or_null(expected_at(viewed, cell->element))
                             : r->channels    ? json_null()
                                              : NULL);
    for (uint64_t i = 0; i < r->channels; i++)
        json_array_append_new(json, real_or_null(cell->means[i]));
    return json;
}

// The window comes back cut to the buffer, and without cells if there is nothing to see in it.
static json_t *window_json(const Snapshot *snapshot, const json_t *window, Control *control) {
    json_t *answer = json_is_object(window) ? json_deep_copy(window) : json_object();
    Reduction r = {.peaks = json_is_true(json_object_get(window, "peaks")),
                   .authors = json_is_true(json_object_get(window, "authors"))};
    if (!find_viewed(snapshot, window, &r.viewed) || (r.authors && !r.viewed.followed))
        return answer;
    const Array *array = &r.viewed.array;
    r.channels = bounded(window, "channels", 0, 3);
    r.left = bounded(window, "left", 0, array->columns - 1);
    r.top = bounded(window, "top", 0, array->rows - 1);
    r.across = bounded(window, "across", 1, array->columns);
    r.down = bounded(window, "down", 1, array->rows);
    r.columns = bounded(window, "columns", 1, (array->columns - r.left + r.across - 1) / r.across);
    r.columns = r.columns < MOST_CELLS ? r.columns : MOST_CELLS;
    r.rows = bounded(window, "rows", 1, (array->rows - r.top + r.down - 1) / r.down);
    r.rows = r.rows < MOST_CELLS / r.columns ? r.rows : MOST_CELLS / r.columns;
    Arena arena = {0};
    r.cells = ARENA_NEW(&arena, Reduced, r.columns * r.rows);
    parallel_for(control, r.columns * r.rows, CELLS_A_PIECE, reduce_piece, &r);
    json_t *cells = json_array();
    for (uint64_t i = 0; i < r.columns * r.rows; i++)
        json_array_append_new(cells, cell_json(&r, &r.cells[i]));
    json_object_update_new(
        answer, json_pack("{sI sI so}", "columns", (json_int_t)r.columns, "rows", (json_int_t)r.rows, "cells", cells));
    arena_free(&arena);
    return answer;
}

static json_t *value_text(const Array *array, double value) {
    return json_sprintf("%.*g", element_digits(array->type), value);
}

// Counts the elements that have one of the marks, and finds the start of the next run of them after `element`.
static json_t *marked_json(const Viewed *viewed, uint64_t element, int wanted, Control *control) {
    bool authors = wanted == MARK_UNTOUCHED, before = true;
    uint64_t count = authors || viewed->may_be_marked ? array_count(&viewed->array) : 0;
    json_int_t total = 0, next = -1;
    for (uint64_t i = 0; i < count && (i % MOST_CELLS || !control_stopped(control)); i++) {
        bool marked = marks_of(viewed, i, authors) & wanted;
        total += marked;
        if (marked && (next < 0 || (!before && i > element && (uint64_t)next <= element)))
            next = (json_int_t)i;
        before = marked;
    }
    return json_pack("{sI sI}", "count", total, "next", next);
}

static json_t *cursor_json(const Snapshot *snapshot, const json_t *cursor, Control *control) {
    Viewed viewed;
    if (!find_viewed(snapshot, cursor, &viewed))
        return NULL;
    const Array *array = &viewed.array;
    uint64_t x = bounded(cursor, "x", 0, array->columns), y = bounded(cursor, "y", 0, array->rows),
             element = y * array->columns + x;
    if (x == array->columns || y == array->rows)
        return NULL;
    json_t *answer = json_deep_copy(cursor);
    json_object_update_new(answer,
                           json_pack("{si so so* sb so so so*}", "marks", marks_of(&viewed, element, true), "got",
                                     value_text(array, array_nth(array, element)), "expected",
                                     viewed.expected ? value_text(array, expected_at(&viewed, element)) : NULL, "read",
                                     viewed.is_input, "wrong",
                                     marked_json(&viewed, element, viewed.expected ? MARK_WRONG : 0, control),
                                     "unwritten", marked_json(&viewed, element, MARK_UNWRITTEN, control), "untouched",
                                     viewed.followed ? marked_json(&viewed, element, MARK_UNTOUCHED, control) : NULL));
    Author author = viewed.followed ? authors_of(viewed.followed, index_of(array, element)) : (Author){0};
    if (author.known)
        json_object_update_new(answer, json_pack("{sI si si si}", "block", (json_int_t)author.block, "thread",
                                                 author.thread, "launch", author.launch, "line", author.line));
    return answer;
}

json_t *snapshot_view(const Snapshot *snapshot, const json_t *question, Control *control) {
    const json_t *asked = json_object_get(question, "windows");
    json_t *windows = json_array();
    for (size_t i = 0; i < json_array_size(asked) && i < MOST_WINDOWS; i++)
        json_array_append_new(windows, window_json(snapshot, json_array_get(asked, i), control));
    json_t *answer = json_pack("{so so* sO sb}", "windows", windows, "cursor",
                               cursor_json(snapshot, json_object_get(question, "cursor"), control), "launches",
                               snapshot->launches, "faulted", snapshot->faulted);
    if (!control_stopped(control))
        return answer;
    json_decref(answer);
    return NULL;
}
