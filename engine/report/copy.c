#include "report/copy.h"

#include "report/fields.h"

#include <stdlib.h>

static const char *const kinds[] = {"host-to-host", "host-to-device", "device-to-host", "device-to-device", NULL};

static const Field fields[] = {
    FIELD(CopyRecord, kind, .words = kinds),
    FIELD(CopyRecord, bytes, .most = MOST_COUNT),
    FIELD(CopyRecord, pageable, .zero = ZERO_IS_VALUE),
    FIELD_AS("stream", CopyRecord, activity.stream, .most = INT32_MAX),
    FIELD_AS("time_us", CopyRecord, activity.time_us, .zero = ZERO_IS_NULL, .most = MOST_TIME),
    FIELD_AS("start_us", CopyRecord, activity.start_us, .known = FLAG(CopyRecord, activity.has_start),
             .most = MOST_TIME),
};
static const RecordType type = RECORD_TYPE(CopyRecord, fields);

const char *copy_kind_name(CopyKind kind) {
    return kinds[kind];
}

void copies_add(Copies *copies, const CopyRecord *copy) {
    copies->items = records_grow(copies->items, copies->count, sizeof *copy);
    copies->items[copies->count++] = *copy;
}

void copies_free(Copies *copies) {
    free(copies->items);
    *copies = (Copies){0};
}

double copies_time(const Copies *copies) {
    double time = 0;
    for (size_t i = 0; i < copies->count; i++)
        time += copies->items[i].activity.time_us;
    return time;
}

double copies_bytes(const Copies *copies) {
    double bytes = 0;
    for (size_t i = 0; i < copies->count; i++)
        bytes += (double)copies->items[i].bytes;
    return bytes;
}

json_t *copy_json(const CopyRecord *copy) {
    return record_json(&type, copy);
}

json_t *copies_json(const Copies *copies) {
    return records_json(&type, copies->items, copies->count);
}

bool copy_read(const json_t *json, CopyRecord *copy, Error *error) {
    *copy = (CopyRecord){0};
    return record_read(&type, json, copy, NULL, error);
}

bool copies_read(const json_t *json, Copies *copies, Error *error) {
    for (size_t i = 0; i < json_array_size(json); i++) {
        CopyRecord copy;
        if (!copy_read(json_array_get(json, i), &copy, error))
            return false;
        copies_add(copies, &copy);
    }
    return true;
}
