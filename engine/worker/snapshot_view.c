// Windows on a snapshot's buffers, reduced to a pane's size, and one element in full.
#include "base/parallel.h"
#include "worker/snapshot.h"

#include <math.h>

enum { MOST_WINDOWS = 8, MOST_CELLS = 1 << 15, CELLS_A_PIECE = 16 };

// Elements are numbered without the padding.
typedef struct {
    const Snapshot *snapshot;
    const Array *array;
    const double *expected;
    const BufferAuthors *followed; // NULL if its threads are not known
    bool is_input, may_be_marked;
} Subject;

typedef struct {
    uint64_t element; // that stands for the cell
    int marks;
    Author author;
} Reduced;

typedef struct {
    Subject subject;
    uint64_t left, top, across, down, columns, rows;
    bool peaks, authors;
    Reduced *cells;
} Reduction;

static bool find_subject(const Snapshot *snapshot, const json_t *part, Subject *subject) {
    for (int i = 0; i < snapshot->count; i++) {
        const BufferCopy *shot = &snapshot->shots[i];
        if (!text_is(shot->array.name, json_text_at(part, "buffer")) || !shot->array.data)
            continue;
        const double *expected = i == snapshot->output ? snapshot->expected : NULL;
        bool followed = i < snapshot->authors.buffer_count && snapshot->authors.buffers[i].entries;
        *subject = (Subject){snapshot,       &shot->array,
                             expected,       followed ? &snapshot->authors.buffers[i] : NULL,
                             shot->is_input, expected ? !comparison_passes(&snapshot->comparison) : !shot->is_input};
        return true;
    }
    return false;
}

static uint64_t index_of(const Array *array, uint64_t element) {
    return array->pitch == array->columns ? element
                                          : element / array->columns * array->pitch + element % array->columns;
}

static int marks_of(const Subject *subject, uint64_t element, bool authors) {
    const Array *array = subject->array;
    uint64_t index = index_of(array, element);
    int marks = 0;
    if (subject->may_be_marked &&
        !(subject->expected && element_is_right(array_get(array, index), subject->expected[element], array->type,
                                                subject->snapshot->tolerance)))
        marks = array_is_poison(array, index) ? MARK_UNWRITTEN : subject->expected ? MARK_WRONG : 0;
    if (authors && subject->followed) {
        Author author = authors_of(subject->followed, index);
        marks |= !author.known ? MARK_UNTOUCHED : author.several ? MARK_SEVERAL : 0;
    }
    return marks;
}

static double weight_of(const Subject *subject, uint64_t element) {
    return fabs(subject->expected ? subject->expected[element] : array_nth(subject->array, element));
}

// A cell shows one real element: its first, or its largest. The marks are those of all, so that none is lost.
static Reduced reduce_cell(const Reduction *r, uint64_t left, uint64_t top) {
    const Subject *subject = &r->subject;
    const Array *array = subject->array;
    Reduced cell = {.element = top * array->columns + left};
    if (!r->peaks && !r->authors && !subject->may_be_marked)
        return cell;
    for (uint64_t y = top; y - top < r->down && y < array->rows; y++) {
        for (uint64_t x = left; x - left < r->across && x < array->columns; x++) {
            uint64_t element = y * array->columns + x;
            cell.marks |= marks_of(subject, element, r->authors);
            if (r->authors && !cell.author.known)
                cell.author = authors_of(subject->followed, y * array->pitch + x);
            if (r->peaks && weight_of(subject, element) > weight_of(subject, cell.element))
                cell.element = element;
        }
    }
    return cell;
}

static void reduce_piece(void *context, uint64_t first, uint64_t end) {
    const Reduction *r = context;
    for (uint64_t i = first; i < end; i++)
        r->cells[i] = reduce_cell(r, r->left + i % r->columns * r->across, r->top + i / r->columns * r->down);
}

static uint64_t bounded(const json_t *object, const char *key, uint64_t least, uint64_t most) {
    return (uint64_t)fmin(fmax(json_number_at(object, key), (double)least), (double)most);
}

static json_t *real_or_null(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *cell_json(const Reduction *r, const Reduced *cell) {
    const Subject *subject = &r->subject;
    if (r->authors)
        return json_pack("[i I i i]", cell->marks, cell->author.known ? (json_int_t)cell->author.block : -1,
                         cell->author.thread, cell->author.launch);
    return json_pack("[i o o*]", cell->marks, real_or_null(array_nth(subject->array, cell->element)),
                     subject->expected ? real_or_null(subject->expected[cell->element]) : NULL);
}

// The window comes back cut to the buffer, and without cells if there is nothing to see in it.
static json_t *window_json(const Snapshot *snapshot, const json_t *window, Control *control) {
    json_t *answer = json_is_object(window) ? json_deep_copy(window) : json_object();
    Reduction r = {.peaks = json_is_true(json_object_get(window, "peaks")),
                   .authors = json_is_true(json_object_get(window, "authors"))};
    if (!find_subject(snapshot, window, &r.subject) || (r.authors && !r.subject.followed))
        return answer;
    const Array *array = r.subject.array;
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
    return json_sprintf("%.*g", array->type == ELEMENT_f32 ? 9 : 17, value);
}

// Counts the elements that have one of the marks, and finds the start of the next run of them after `element`.
static json_t *marked_json(const Subject *subject, uint64_t element, int wanted, Control *control) {
    bool authors = wanted == MARK_UNTOUCHED, before = true;
    uint64_t count = authors || subject->may_be_marked ? array_count(subject->array) : 0;
    json_int_t total = 0, next = -1;
    for (uint64_t i = 0; i < count && (i % MOST_CELLS || !control_stopped(control)); i++) {
        bool marked = marks_of(subject, i, authors) & wanted;
        total += marked;
        if (marked && (next < 0 || (!before && i > element && (uint64_t)next <= element)))
            next = (json_int_t)i;
        before = marked;
    }
    return json_pack("{sI sI}", "count", total, "next", next);
}

static json_t *cursor_json(const Snapshot *snapshot, const json_t *cursor, Control *control) {
    Subject subject;
    if (!find_subject(snapshot, cursor, &subject))
        return NULL;
    const Array *array = subject.array;
    uint64_t x = bounded(cursor, "x", 0, array->columns), y = bounded(cursor, "y", 0, array->rows),
             element = y * array->columns + x;
    if (x == array->columns || y == array->rows)
        return NULL;
    json_t *answer = json_deep_copy(cursor);
    json_object_update_new(
        answer,
        json_pack("{si so so* sb so so so*}", "marks", marks_of(&subject, element, true), "got",
                  value_text(array, array_nth(array, element)), "expected",
                  subject.expected ? value_text(array, subject.expected[element]) : NULL, "read", subject.is_input,
                  "wrong", marked_json(&subject, element, subject.expected ? MARK_WRONG : 0, control), "unwritten",
                  marked_json(&subject, element, MARK_UNWRITTEN, control), "untouched",
                  subject.followed ? marked_json(&subject, element, MARK_UNTOUCHED, control) : NULL));
    Author author = subject.followed ? authors_of(subject.followed, index_of(array, element)) : (Author){0};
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
