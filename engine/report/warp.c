#include "report/warp.h"

#include "report/fields.h"

#include <math.h>

enum { MOST_WARPS = 1024, LARGEST_ACCESS = 2048 };

#define X(kind, name) name,
static const char *const kinds[] = {WARP_STEP_KINDS(X) NULL};
#undef X

const char *warp_step_name(WarpStepKind kind) {
    return kinds[kind];
}

static json_t *real_json(double real) {
    return isfinite(real) ? json_real(real) : json_string(isnan(real) ? "nan" : real < 0 ? "-inf" : "inf");
}

static json_t *write_lanes(const void *record) {
    const LaneValues *values = record;
    json_t *json = json_array();
    for (int lane = 0; lane < LANE_COUNT; lane++)
        json_array_append_new(json, lane_has_integer(values, lane) ? json_integer(values->items[lane].integer)
                                    : values->reals >> lane & 1    ? real_json(values->items[lane].real)
                                                                   : json_null());
    return json;
}

static void read_lanes(const json_t *json, void *record) {
    LaneValues *values = record;
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        const json_t *value = json_array_get(json, (size_t)lane);
        const char *word = json_string_value(value);
        if (json_is_integer(value)) {
            values->integers |= 1U << lane;
            values->items[lane].integer = json_integer_value(value);
        } else if (json_is_real(value) || word) {
            values->reals |= 1U << lane;
            values->items[lane].real = !word                   ? json_real_value(value)
                                       : text_is(word, "inf")  ? INFINITY
                                       : text_is(word, "-inf") ? -INFINITY
                                                               : NAN;
        }
    }
}

static const RecordType lanes_type = {.size = sizeof(LaneValues), .write = write_lanes, .read = read_lanes};

#define LANES(member) FIELD(WarpStep, member, .zero = ZERO_IS_ABSENT, .record = &lanes_type)

static const Field step_fields[] = {
    FIELD(WarpStep, kind, .words = kinds),
    FIELD(WarpStep, launch, .most = INT32_MAX - 1),
    FIELD(WarpStep, line, .most = INT32_MAX),
    FIELD(WarpStep, lanes, .most = UINT32_MAX),
    FIELD(WarpStep, chosen, .most = UINT32_MAX),
    FIELD(WarpStep, fault, .zero = ZERO_IS_VALUE),
    FIELD(WarpStep, array, .zero = ZERO_IS_VALUE),
    FIELD(WarpStep, shared, .zero = ZERO_IS_ABSENT),
    FIELD(WarpStep, size, .most = LARGEST_ACCESS),
    FIELD(WarpStep, cost, .most = LARGEST_ACCESS),
    FIELD(WarpStep, ideal, .most = LARGEST_ACCESS),
    FIELD(WarpStep, holders, .zero = ZERO_IS_VALUE),
    FIELD(WarpStep, columns, .zero = ZERO_IS_ABSENT, .most = LARGEST_ACCESS),
    LANES(addresses),
    LANES(elements),
    LANES(values),
    LANES(sources),
    LANES(results),
};
static const RecordType step_type = RECORD_TYPE(WarpStep, step_fields);

static const Field place_fields[] = {
    FIELD(WarpPlace, block, .most = 0x1p62),
    FIELD(WarpPlace, warp, .most = MOST_WARPS),
};
static const RecordType place_type = RECORD_TYPE(WarpPlace, place_fields);

static const Field fields[] = {
    FIELD_AS("block", WarpTrace, place.block, .most = 0x1p63),
    FIELD_AS("warp", WarpTrace, place.warp, .most = MOST_WARPS),
    FIELD(WarpTrace, steps, .list = &step_type),
    FIELD(WarpTrace, left_out, .most = MOST_COUNT),
    FIELD(WarpTrace, faulted, .zero = ZERO_IS_VALUE),
    FIELD(WarpTrace, first_fault, .zero = ZERO_IS_ABSENT, .record = &place_type),
};
static const RecordType type = RECORD_TYPE(WarpTrace, fields);

json_t *warp_trace_json(const WarpTrace *trace) {
    return record_json(&type, trace);
}

bool warp_trace_read(const json_t *json, WarpTrace *trace, Error *error) {
    return record_read(&type, json, trace, &trace->pool, error);
}

void warp_trace_free(WarpTrace *trace) {
    pool_free(&trace->pool);
    *trace = (WarpTrace){0};
}
