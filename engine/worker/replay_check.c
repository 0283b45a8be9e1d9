// What a replayed launch leaves, against what the program's own launch leaves.
#include "worker/execute.h"
#include "worker/replay.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

// Floats that differ by a smaller part than this may have been added in another order.
static const double NEAR = 1e-2;

typedef struct {
    uint64_t wrong, unwritten, rounded; // the last differ within the tolerance
    uint64_t near;                      // of the wrong ones: floats that rounding may explain all the same
    uint64_t skipped;                   // of the rounded ones: those that still have their value from before the launch
    uint64_t first;                     // of the first two kinds
    Label got, expected;
} Difference;

typedef struct {
    const Replay *replay;
    int buffer;
} InResult;

static bool remake_result(void *context, uint64_t offset, void *bytes, uint64_t size, Error *error) {
    const InResult *in = context;
    const Capture *capture = &in->replay->capture;
    return remake_read(in->replay->remake, capture->number, capture->buffers[in->buffer].address, offset, bytes, size,
                       error);
}

static bool from_result(void *context, uint64_t offset, void *bytes, uint64_t size, Error *error) {
    const InResult *in = context;
    return blob_read_with(in->replay->place.folder, &in->replay->result.contents[in->buffer], remake_result, context,
                          offset, bytes, size, error);
}

bool replay_read_result(const Replay *replay, int buffer, uint64_t offset, void *bytes, uint64_t size, Error *error) {
    return from_result(&(InResult){replay, buffer}, offset, bytes, size, error);
}

// A sum in another order is off by a part of its terms, however small the sum is. Their size is not known, so the
// buffer's mean stands for it.
Tolerance replay_tolerance(const Replay *replay, int buffer) {
    enum { SAMPLES = 16, SAMPLE_BYTES = 4096 };
    const CapturedBuffer *captured = &replay->capture.buffers[buffer];
    const Blob *blob = &replay->result.contents[buffer];
    if (captured->fields[0] && !captured->is_typed)
        return (Tolerance){0, captured->type == ELEMENT_f32 ? replay->tolerance : 0};
    if (!element_is_real(captured->type))
        return (Tolerance){0};
    double sum = 0, count = 0, values[SAMPLE_BYTES / sizeof(double)];
    Array sample = {.type = captured->type, .data = values};
    for (uint64_t at = 0; at < blob->size; at += ROUND_UP(blob->size / SAMPLES + 1, SAMPLE_BYTES)) {
        uint64_t size = blob->size - at < SAMPLE_BYTES ? blob->size - at : SAMPLE_BYTES;
        bool is_read = replay->remake ? replay_read_result(replay, buffer, at, values, size, &(Error){0})
                                      : blob_read(replay->place.folder, blob, at, values, size, &(Error){0});
        size = is_read ? size : 0;
        for (uint64_t i = 0; i < size / element_size(sample.type); i++) {
            double magnitude = fabs(array_get(&sample, i));
            sum += isfinite(magnitude) && magnitude > 0 ? log(magnitude) : 0;
            count += isfinite(magnitude) && magnitude > 0;
        }
    }
    // The geometric mean, since one huge value, such as a marker for "none", must not excuse all the others.
    return (Tolerance){count > 0 ? replay->tolerance * exp(sum / count) : 0, replay->tolerance};
}

static Label value_of(const Array *array, uint64_t index) {
    Label label;
    if (array->type == ELEMENT_i64)
        snprintf(label.text, sizeof label.text, "%" PRId64, ((const int64_t *)array->data)[index]);
    else if (array->type == ELEMENT_u64)
        snprintf(label.text, sizeof label.text, "%" PRIu64, ((const uint64_t *)array->data)[index]);
    else
        snprintf(label.text, sizeof label.text, "%.*g", element_digits(array->type), array_get(array, index));
    return label;
}

// Where the type is a guess, a word that reads as a tiny float may be an integer.
static bool is_close(ElementType type, bool is_sure, double got, double expected, Tolerance tolerance) {
    if (!element_is_real(type) || (!is_sure && !(isnormal((float)got) && isnormal((float)expected))))
        return false;
    return (isnan(got) && isnan(expected)) || (isfinite(expected) && element_is_right(got, expected, type, tolerance));
}

// Of the element at that byte. In a struct, both halves of a double have its type.
static ElementType type_at(const CapturedBuffer *captured, uint64_t offset) {
    if (captured->is_typed || !captured->fields[0])
        return captured->type;
    char field = captured->fields[offset / sizeof(uint32_t) % strlen(captured->fields)];
    return field == 'f' ? ELEMENT_f32 : field == 'd' ? ELEMENT_f64 : ELEMENT_i32;
}

// A capture has POISON in whole words, whatever their type.
static bool has_no_value(const Array *array, uint64_t index) {
    return element_size(array->type) == sizeof(uint16_t)
               ? ((const uint16_t *)array->data)[index] == (uint16_t)(index % 2 ? POISON >> 16 : POISON)
               : array_is_poison(array, index);
}

static void compare_chunk(const CapturedBuffer *captured, Tolerance tolerance, Array got, Array expected,
                          uint64_t offset, uint64_t size, Difference *difference) {
    unsigned each = element_size(captured->type);
    bool is_sure = captured->is_typed || captured->fields[0];
    for (uint64_t at = 0; at + each <= size; at += each) {
        if (!memcmp((const char *)got.data + at, (const char *)expected.data + at, each))
            continue;
        got.type = expected.type = type_at(captured, offset + at);
        uint64_t i = at / element_size(got.type);
        double value = array_get(&got, i), right = array_get(&expected, i);
        bool is_unwritten = has_no_value(&got, i), has_value = !has_no_value(&expected, i);
        if (!is_unwritten && has_value && is_close(got.type, is_sure, value, right, tolerance)) {
            difference->rounded++;
            continue;
        }
        if (!difference->wrong && !difference->unwritten) {
            difference->first = (offset + at) / each;
            difference->got = is_unwritten ? (Label){""} : value_of(&got, i);
            difference->expected = has_value ? value_of(&expected, i) : (Label){""};
        }
        difference->unwritten += is_unwritten;
        difference->wrong += !is_unwritten;
        difference->near += !is_unwritten && is_close(got.type, is_sure, value, right, (Tolerance){0, NEAR});
    }
}

// A step such as x += dt * v may be smaller than the tolerance. Terms that cancel can leave a 0, or the last bits, as
// they were, so those do not count.
static uint64_t count_skipped(const Replay *replay, int buffer, Array got, Array expected, uint64_t offset,
                              uint64_t size) {
    enum { LAST_BITS = 16 };
    const CapturedBuffer *captured = &replay->capture.buffers[buffer];
    Array before = {.data = must(malloc(BLOB_PIECE))};
    uint64_t count = 0;
    bool is_known = !replay_clears(replay, buffer) &&
                    blob_read(replay->place.folder, &captured->contents, offset, before.data, size, &(Error){0});
    for (uint64_t at = 0, each = element_size(captured->type); is_known && at + each <= size; at += each) {
        before.type = got.type = expected.type = type_at(captured, offset + at);
        uint64_t i = at / element_size(got.type);
        double old = array_get(&before, i), epsilon = got.type == ELEMENT_f64 ? DBL_EPSILON : FLT_EPSILON;
        count += (got.type == ELEMENT_f32 || got.type == ELEMENT_f64) && old != 0 && array_get(&got, i) == old &&
                 fabs(array_get(&expected, i) - old) > LAST_BITS * epsilon * fabs(old);
    }
    free(before.data);
    return count;
}

static bool compare_buffer(const Replay *replay, int buffer, BlobSource *source, void *context, Difference *difference,
                           Error *error) {
    const CapturedBuffer *captured = &replay->capture.buffers[buffer];
    const Blob *blob = &replay->result.contents[buffer];
    Tolerance tolerance = {NAN, replay->tolerance};
    Array got = {.type = captured->type, .data = must(malloc(BLOB_PIECE))},
          expected = {.type = captured->type, .data = must(malloc(BLOB_PIECE))};
    bool ok = true;
    *difference = (Difference){0};
    // The result's values may have to be made again, so they are asked for only where a hash differs.
    for (uint64_t at = 0; ok && at < blob->size; at += BLOB_PIECE) {
        uint64_t size = blob_piece_size(blob->size, at);
        if (!(ok = source(context, at, got.data, size, error)) ||
            blob_piece_is(replay->place.folder, blob, at, got.data) ||
            !(ok = replay_read_result(replay, buffer, at, expected.data, size, error)))
            continue;
        if (isnan(tolerance.absolute))
            tolerance.absolute = replay_tolerance(replay, buffer).absolute;
        compare_chunk(captured, tolerance, got, expected, at, size, difference);
        if (difference->rounded && !difference->wrong && !difference->unwritten)
            difference->skipped += count_skipped(replay, buffer, got, expected, at, size);
    }
    free(got.data);
    free(expected.data);
    return ok;
}

// Gaps are passed over, since a replay would have to make them.
bool replay_has_effect(const Replay *replay) {
    const char *folder = replay->place.folder;
    Array before = {.data = must(malloc(BLOB_PIECE))}, after = {.data = must(malloc(BLOB_PIECE))};
    Difference difference = {0};
    for (int i = 0; i < replay->capture.buffer_count; i++) {
        const CapturedBuffer *captured = &replay->capture.buffers[i];
        const Blob *left = &replay->result.contents[i];
        if (difference.wrong || difference.unwritten || blob_is(left, &captured->contents))
            continue;
        Tolerance tolerance = replay_tolerance(replay, i);
        for (uint64_t at = 0; at < left->size && !difference.wrong && !difference.unwritten; at += BLOB_PIECE) {
            uint64_t size = blob_piece_size(left->size, at);
            if (blob_read(folder, &captured->contents, at, before.data, size, &(Error){0}) &&
                blob_read(folder, left, at, after.data, size, &(Error){0}))
                compare_chunk(captured, tolerance, before, after, at, size, &difference);
        }
    }
    free(before.data);
    free(after.data);
    return difference.wrong || difference.unwritten;
}

typedef struct {
    const Device *device;
    const Job *job;
    Control *control;
    int buffer;
} OnDevice;

static bool from_device(void *context, uint64_t offset, void *bytes, uint64_t size, Error *error) {
    const OnDevice *there = context;
    return (!control_stopped(there->control) || FAIL(error, ERROR_STOPPED, "stopped")) &&
           replay_read(there->device, there->job, there->buffer, offset, bytes, size, error);
}

static bool is_left_by_the_launch(void *context, uint64_t offset, const void *bytes, uint64_t size) {
    (void)offset, (void)bytes, (void)size;
    const OnDevice *there = context;
    return remake_fits(there->device, there->job->replay->memory);
}

static bool keep_result(OnDevice *there, Replay *replay, Error *error) {
    const char *folder = replay->place.folder;
    BlobKeeper keeper = {folder, from_device, is_left_by_the_launch, there,
                         .room = captures_room(folder, replay->memory)};
    for (there->buffer = 0; there->buffer < replay->capture.buffer_count; there->buffer++)
        if (!blob_keep_from(&keeper, replay->capture.buffers[there->buffer].contents.size,
                            &replay->result.contents[there->buffer], error))
            return false;
    return replay->has_result = capture_result_write(replay->place, replay->capture.number, &replay->result, error);
}

static void describe(const CapturedBuffer *buffer, const Difference *difference, Text *words) {
    uint64_t count = difference->wrong + difference->unwritten;
    uint64_t elements = buffer->contents.size / element_size(buffer->type);
    if (elements == 1)
        text_format(words, M_("%s differs from what the program's own launch leaves."), buffer->name);
    else
        text_format(words,
                    MP_("%s of the %s elements of %s differs from what the program's own launch leaves.",
                        "%s of the %s elements of %s differ from what the program's own launch leaves.", count),
                    label_count(count).text, label_count(elements).text, buffer->name);
    if (elements == 1 && difference->got.text[0] && difference->expected.text[0])
        text_format(words, " " M_("Got %s, expected %s.") "\n", difference->got.text, difference->expected.text);
    else if (!difference->got.text[0])
        text_format(words, " " M_("The first is %s[%llu], which is never written: expected %s.") "\n", buffer->name,
                    (unsigned long long)difference->first, difference->expected.text);
    else if (!difference->expected.text[0])
        text_format(words, " " M_("The first is %s[%llu]: got %s, and the program does not write it.") "\n",
                    buffer->name, (unsigned long long)difference->first, difference->got.text);
    else
        text_format(words, " " M_("The first is %s[%llu]: got %s, expected %s.") "\n", buffer->name,
                    (unsigned long long)difference->first, difference->got.text, difference->expected.text);
    if (strlen(buffer->fields) > 1)
        text_format(words, M_("%s holds structs of %zu bytes. An element is here a part of one, of %u bytes.") "\n",
                    buffer->name, strlen(buffer->fields) * sizeof(uint32_t), element_size(buffer->type));
    if (difference->near == count)
        text_add(words, M_("They are all near. If the kernel only adds in another order, raise the tolerance.") "\n");
}

bool replay_check_buffer(const Replay *replay, int buffer, BlobSource *source, void *context, Text *differences) {
    Difference difference;
    if (!compare_buffer(replay, buffer, source, context, &difference, &(Error){0}))
        return false;
    if (difference.wrong || difference.unwritten)
        describe(&replay->capture.buffers[buffer], &difference, differences);
    return differences->length || !difference.skipped;
}

// A large buffer that has passed with the same fingerprint need not be fetched from a GPU again.
static bool check_buffer(OnDevice *there, Store *store, Difference *difference, Error *error) {
    const Replay *replay = there->job->replay;
    Hash key = resident_key(there->device, there->job, there->buffer);
    key =
        key ? hash_number(hash_bytes(key, &replay->result.contents[there->buffer].hash, sizeof key), replay->tolerance)
            : 0;
    *difference = (Difference){0};
    for (size_t i = 0; key && i < COUNT_OF(store->passed); i++)
        if (store->passed[i] == key)
            return true;
    if (!compare_buffer(replay, there->buffer, from_device, there, difference, error))
        return false;
    if (key && !difference->wrong && !difference->unwritten && !difference->rounded)
        store->passed[store->next_passed++ % COUNT_OF(store->passed)] = key;
    return true;
}

bool replay_check(const Device *device, Store *store, Job *job, Control *control, Outcome *outcome) {
    enum { MOST_DESCRIBED = 4 };
    Replay *replay = job->replay;
    OnDevice there = {device, job, control, 0};
    Text *words = &outcome->message;
    if (!replay->is_checked || replay->has_other_inputs)
        return outcome->correct = outcome->unchecked = true;
    if (replay->is_own_launch) {
        text_add(words,
                 M_("This is the program's own launch. Another block or grid is checked against what it leaves.") "\n");
        return outcome->correct = (replay->has_result && !replay->result.faults) ||
                                  (replay->result.faults = false, keep_result(&there, replay, &outcome->error));
    }
    if (replay->result.faults) {
        text_add(words, M_("The program's own launch fails, so there is nothing to check this one against.") "\n");
        return outcome->correct = outcome->unchecked = true;
    }
    int differing = 0;
    uint64_t rounded = 0;
    const char *skipped = NULL;
    for (; there.buffer < job->buffer_count; there.buffer++) {
        Difference difference;
        if (!check_buffer(&there, store, &difference, &outcome->error))
            return false;
        rounded += difference.rounded;
        skipped = difference.skipped ? replay->capture.buffers[there.buffer].name : skipped;
        job->buffers[there.buffer].is_changed = difference.wrong || difference.unwritten || difference.rounded;
        if ((difference.wrong || difference.unwritten) && differing++ < MOST_DESCRIBED)
            describe(&replay->capture.buffers[there.buffer], &difference, words);
    }
    if (!differing && rounded)
        text_format(words,
                    M_("It leaves what the program's own launch leaves, with floats within the tolerance of %g.") "\n",
                    replay->tolerance);
    else if (!differing)
        text_add(words, M_("It leaves exactly what the program's own launch leaves.") "\n");
    outcome->is_doubted = !differing && skipped;
    if (outcome->is_doubted)
        text_format(
            words,
            M_("But it leaves elements of %s as they were, which the program's own launch changes a little.") "\n",
            skipped);
    outcome->correct = !differing;
    return true;
}

// A GPU gives each run other addresses, so two pointers are alike if they lead to the same place of the same buffer.
static bool words_are_alike(const Capture *a, uint64_t own, const Capture *b, uint64_t others) {
    int buffer = capture_buffer_at(a, own);
    return buffer < 0 ? own == others : own - a->buffers[buffer].address == others - b->buffers[buffer].address;
}

static bool hold_like_pointers(const Replay *a, const Replay *b, int buffer) {
    const CapturedBuffer *own = &a->capture.buffers[buffer], *others = &b->capture.buffers[buffer];
    bool same = own->holds_pointers && own->contents.size == others->contents.size;
    Arena arena = {0};
    uint64_t *words = ARENA_NEW(&arena, uint64_t, BLOB_PIECE / sizeof *words),
             *other_words = ARENA_NEW(&arena, uint64_t, BLOB_PIECE / sizeof *words);
    for (uint64_t at = 0; same && at < own->contents.size; at += BLOB_PIECE) {
        uint64_t size = blob_piece_size(own->contents.size, at), count = (size + sizeof *words - 1) / sizeof *words;
        words[count - 1] = other_words[count - 1] = 0;
        same = blob_read(a->place.folder, &own->contents, at, words, size, &(Error){0}) &&
               blob_read(b->place.folder, &others->contents, at, other_words, size, &(Error){0});
        for (uint64_t i = 0; same && i < count; i++)
            same = words_are_alike(&a->capture, words[i], &b->capture, other_words[i]);
    }
    arena_free(&arena);
    return same;
}

// Memory that holds one word all over is an output that has been cleared, or was never set.
static bool has_the_same_inputs(const Replay *a, const Replay *b) {
    bool same = a->capture.buffer_count == b->capture.buffer_count;
    for (int i = 0; same && i < a->capture.buffer_count; i++) {
        const Blob *own = &a->capture.buffers[i].contents, *others = &b->capture.buffers[i].contents;
        same = blob_is(own, others) || (own->is_uniform && others->is_uniform && own->word == others->word) ||
               hold_like_pointers(a, b, i);
    }
    return same;
}

typedef struct {
    double sum, magnitude, least, most;
} Totals;

// False unless the buffer has one number for each block.
static bool totals_of_blocks(const Replay *replay, int buffer, Totals *totals) {
    const CapturedBuffer *captured = &replay->capture.buffers[buffer];
    const uint64_t size = captured->contents.size, each = element_size(captured->type);
    Array piece = {.type = captured->type, .data = must(malloc(BLOB_PIECE))};
    bool ok = captured->is_typed && size == each * (uint64_t)shape_volume(replay->capture.grid);
    *totals = (Totals){0, 0, INFINITY, -INFINITY};
    for (uint64_t at = 0; ok && at < size; at += BLOB_PIECE) {
        ok = replay_read_result(replay, buffer, at, piece.data, blob_piece_size(size, at), &(Error){0});
        for (uint64_t i = 0; ok && i < blob_piece_size(size, at) / each; i++) {
            double value = array_get(&piece, i);
            *totals = (Totals){totals->sum + value, totals->magnitude + fabs(value), fmin(totals->least, value),
                               fmax(totals->most, value)};
        }
    }
    free(piece.data);
    return ok;
}

// A macro that shares out the work otherwise changes each block's part of a reduction, but not the whole. False if the
// buffer holds no such parts.
static bool compare_reduced(const Replay *a, const Replay *b, int buffer, bool *is_same) {
    Totals own, others;
    if (!totals_of_blocks(a, buffer, &own) || !totals_of_blocks(b, buffer, &others))
        return false;
    double tolerance = element_is_real(a->capture.buffers[buffer].type) ? a->tolerance * own.magnitude : 0;
    *is_same = fabs(own.sum - others.sum) <= tolerance ||
               (!shape_is(a->capture.grid, b->capture.grid) && (own.least == others.least || own.most == others.most));
    return true;
}

static int changed_buffer_count(const Replay *replay) {
    int count = 0;
    for (int i = 0; i < replay->capture.buffer_count; i++)
        count += replay_changes(replay, i);
    return count;
}

bool replay_compare(const Replay *replay, Replay *other, const char **differing) {
    bool is_whole = true;
    *differing = NULL;
    if (!replay->has_result || replay->result.faults || !other->has_result || other->result.faults ||
        !has_the_same_inputs(replay, other))
        return false;
    // The job's own buffers are gone by now, so there is room for the other run's.
    Remake remake = {0};
    remake_open(other->remake = &remake, replay->remake->device, other->place, replay->remake->control,
                replay->remake->lock_step);
    for (int i = 0; !*differing && i < replay->capture.buffer_count; i++) {
        const Blob *own = &replay->result.contents[i], *others = &other->result.contents[i];
        Difference difference = {0};
        if (blob_is(own, others) || (blob_is(own, &replay->capture.buffers[i].contents) &&
                                     blob_is(others, &other->capture.buffers[i].contents)))
            continue;
        bool is_compared = own->size == others->size && !replay->capture.buffers[i].holds_pointers &&
                           compare_buffer(replay, i, from_result, &(InResult){other, i}, &difference, &(Error){0});
        bool is_same = !difference.wrong && !difference.unwritten;
        // A few wrong parts could hide in a sum. Beside another output, the parts may be indices, which have no whole.
        if (is_compared ? 2 * difference.wrong > (uint64_t)shape_volume(replay->capture.grid)
                        : changed_buffer_count(replay) == 1)
            is_compared |= compare_reduced(replay, other, i, &is_same);
        is_whole &= is_compared;
        *differing = is_same ? NULL : replay->capture.buffers[i].name;
    }
    remake_release(&remake);
    other->remake = NULL;
    return is_whole || *differing;
}
