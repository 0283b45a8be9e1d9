#include "report/capture.h"

#include "report/fields.h"

#include <stdlib.h>

static const Field buffer_fields[] = {
    FIELD(SummaryBuffer, name, .zero = ZERO_IS_VALUE),
    FIELD(SummaryBuffer, type, .zero = ZERO_IS_VALUE),
    FIELD(SummaryBuffer, count, .least = 1, .most = 0x1p40),
    FIELD(SummaryBuffer, is_output, .zero = ZERO_IS_VALUE),
};
static const RecordType buffer_type = RECORD_TYPE(SummaryBuffer, buffer_fields);

static const Field fields[] = {
    FIELD(CaptureSummary, number, .least = 1, .most = MOST_COUNT),
    FIELD(CaptureSummary, kernel, .zero = ZERO_IS_VALUE),
    FIELD(CaptureSummary, is_librarys, .zero = ZERO_IS_VALUE),
    FIELD(CaptureSummary, occurrence, .most = UINT16_MAX),
    FIELD(CaptureSummary, grid, .least = 1, .most = INT32_MAX),
    FIELD(CaptureSummary, block, .least = 1, .most = UINT16_MAX),
    FIELD(CaptureSummary, shared, .most = INT32_MAX),
    FIELD(CaptureSummary, file, .zero = ZERO_IS_NULL),
    FIELD(CaptureSummary, line, .most = INT32_MAX),
    FIELD(CaptureSummary, problem, .zero = ZERO_IS_VALUE),
    FIELD(CaptureSummary, integers, .zero = ZERO_IS_NULL, .whole = true, .least = 1, .most = 0x1p40),
    FIELD(CaptureSummary, buffers, .zero = ZERO_IS_NULL, .list = &buffer_type),
    FIELD(CaptureSummary, is_over_budget, .zero = ZERO_IS_VALUE),
};
static const RecordType type = RECORD_TYPE(CaptureSummary, fields);

void captures_add(Captures *captures, const CaptureSummary *capture) {
    captures->items = records_grow(captures->items, captures->count, sizeof *capture);
    captures->items[captures->count] = *capture;
    record_keep(&type, &captures->items[captures->count++], &captures->pool);
}

Captures captures_copy(const Captures *captures) {
    Captures copy = {0};
    for (size_t i = 0; i < captures->count; i++)
        captures_add(&copy, &captures->items[i]);
    return copy;
}

bool captures_have(const Captures *captures, uint64_t number) {
    for (size_t i = 0; i < captures->count; i++)
        if (captures->items[i].number == number)
            return true;
    return false;
}

void captures_free(Captures *captures) {
    free(captures->items);
    pool_free(&captures->pool);
    *captures = (Captures){0};
}

json_t *captures_json(const Captures *captures) {
    return records_json(&type, captures->items, captures->count);
}

bool captures_read(const json_t *json, Captures *captures, Error *error) {
    for (size_t i = 0; i < json_array_size(json); i++) {
        CaptureSummary capture = {0};
        if (!record_read(&type, json_array_get(json, i), &capture, &captures->pool, error))
            return false;
        captures_add(captures, &capture);
    }
    return true;
}
