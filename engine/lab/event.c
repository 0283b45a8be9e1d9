#include "lab/event.h"

#include "base/arena.h"
#include "device/limits.h"

#define ELEMENTS 0x1p40 // of a buffer
#define PLACES 0x1p30   // in a list
#define COUNT 0x1p56
#define TIME 1e15 // µs

// A result's own records are checked by their tables in report/, as they are read.
static bool is_record(const char *within, const char *key) {
    return text_word_index(within[0] ? "steps first_fault replies view" : "launches copies findings remarks captures",
                           key) >= 0;
}

// The range of the numbers under these keys, in the objects under that one. A list has it for each of its own.
typedef struct {
    const char *within, *keys; // the first is NULL for any
    double least, most;
    bool required; // as a whole number
} Rule;

static const Rule rules[] = {
    {"windows", "left top", 0, ELEMENTS, true},
    {"windows", "width height", 1, ELEMENTS, true},
    {"windows", "across down", 1, 0x1p36, true},
    {"windows", "columns", 1, 0x1p22, true},
    {"windows", "wrap cell_width margin", 1, 0x1p11, true},
    {"windows", "lines", -0x1p11, 0x1p11, false},
    {"windows", "drawing", 0, 3, false},
    {"cursor", "x y", 0, ELEMENTS, false},
    {"cursor", "thread", 0, MOST_BLOCK_THREADS, false},
    {"launches", "idle part", 0, ELEMENTS, false},
    {NULL, "line", 0, INT32_MAX, false},
    {NULL, "launch marks repeats", 0, PLACES, false},
    {NULL, "registers architecture architectures", 0, 0x1p16, false},
    {NULL, "count left_out launches_so_far shared_bytes stack_bytes spill_store_bytes spill_load_bytes", 0, COUNT,
     false},
    {NULL, "median low high total host", -TIME, TIME, false},
    {NULL, "fraction", 0, PLACES, false},
    {NULL, "code", 0, ERROR_STOPPED, false},
};

static bool is_in_range(const Rule *rule, const json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_in_range(rule, json_array_get(value, i)))
            return false;
    return !json_is_number(value) ||
           (json_number_value(value) >= rule->least && json_number_value(value) <= rule->most);
}

static bool has_possible_shape(const json_t *launch) {
    Shape grid, block;
    if (!json_to_shape(json_object_get(launch, "grid"), &grid) ||
        !json_to_shape(json_object_get(launch, "block"), &block) || !limits_check_block(block, &(Error){0}))
        return false;
    for (int i = 0; i < 3; i++)
        if (grid.axis[i] < 1 || grid.axis[i] > (i ? UINT16_MAX : INT32_MAX))
            return false;
    return !json_object_get(launch, "idle") || (double)shape_volume(grid) <= ELEMENTS;
}

static const char *broken_rule(const Rule *rule, json_t *object) {
    int found = 0, wanted = 1;
    for (void *place = json_object_iter(object); place; place = json_object_iter_next(object, place)) {
        const json_t *value = json_object_iter_value(place);
        if (text_word_index(rule->keys, json_object_iter_key(place)) < 0)
            continue;
        if (!is_in_range(rule, value))
            return json_object_iter_key(place);
        found += json_is_integer(value);
    }
    for (const char *at = rule->keys; *at; at++)
        wanted += *at == ' ';
    return rule->required && found < wanted ? rule->within : NULL;
}

// The key of the first impossible value, or NULL.
static const char *fault_in(json_t *value, const char *within) {
    const char *fault = NULL;
    if (text_is(within, "launches") && json_is_array(value))
        for (size_t i = 0; i < json_array_size(value); i++)
            fault = has_possible_shape(json_array_get(value, i)) ? fault : within;
    for (size_t i = 0; !fault && i < json_array_size(value); i++)
        fault = fault_in(json_array_get(value, i), within);
    for (const Rule *rule = rules; !fault && json_is_object(value) && rule < rules + COUNT_OF(rules); rule++)
        if (!rule->within || text_is(rule->within, within))
            fault = broken_rule(rule, value);
    for (void *place = json_object_iter(value); !fault && place; place = json_object_iter_next(value, place))
        if (!is_record(within, json_object_iter_key(place)))
            fault = fault_in(json_object_iter_value(place), json_object_iter_key(place));
    return fault;
}

void event_vet(json_t *event) {
    const char *fault = fault_in(event, "");
    if (!fault)
        return;
    Error error;
    error_fill(&error, ERROR_UNAVAILABLE, NULL, NULL, 0, "its \"%s\" is impossible", fault);
    error_fill(&error, error.kind, NULL, NULL, 0, "the worker's answer is damaged: %s", error.message);
    json_t *message = json_of_text(error.message),
           *refusal = json_pack("{sO* sO* ss sO so si}", "event", json_object_get(event, "event"), "restart",
                                json_object_get(event, "restart"), "verdict", "error", "message", message, "error",
                                message, "code", ERROR_UNAVAILABLE);
    json_object_clear(event);
    json_object_update_new(event, refusal);
}
