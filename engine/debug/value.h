// What an expression comes to for one thread at one moment.
#pragma once
#include "debug/timeline.h"

#include <jansson.h>

// The kind of error for what is rightly named, and only too early. All others are ERROR_INPUT.
#define NO_VALUE_YET ERROR_RUN

// One lane of the warp in focus, during a visit.
typedef struct {
    Timeline *timeline;
    uint32_t lane;
    Error *error;
} Viewer;

static inline Viewer focus_viewer(Timeline *timeline, Error *error) {
    return (Viewer){timeline, timeline_focus_lane(timeline), error};
}

typedef enum { VALUE_SIGNED, VALUE_UNSIGNED, VALUE_FLOAT, VALUE_POINTER, VALUE_ARRAY, VALUE_STRUCT } ValueKind;

typedef struct {
    ValueKind kind;
    uint64_t size;
    Dwarf_Die type;      // of a pointer, what it points to; zeroed for void, and for what an operator has made
    int dimension;       // of an array type: how many of its subscripts are given
    const uint8_t *host; // where it lies; NULL once it is only `bits` or `real`
    uint64_t address;    // generic; 0 in a register
    int bit_offset, bit_size;
    uint64_t bits;
    double real;
    uint64_t made_at; // the time, for a bool that is read from a predicate; else 0
} Value;

static inline Value value_of_integer(int64_t number) {
    return (Value){VALUE_SIGNED, number == (int32_t)number ? 4 : 8, .bits = (uint64_t)number};
}

// It takes the type of a variable or a member, and follows a reference.
bool value_of_declared(const Viewer *viewer, Dwarf_Die *declared, const uint8_t *host, uint64_t address, Value *value);
const uint8_t *value_memory(const Viewer *viewer, uint64_t address, uint64_t size); // NULL if the thread has none there

// Each replaces the value. `name` is for the messages.
bool value_load(const Viewer *viewer, Value *value,
                const char *name); // an array then is a pointer to its first element
bool value_index(const Viewer *viewer, Value *value, int64_t index, const char *name);
bool value_address(const Viewer *viewer, Value *value, const char *name);
bool value_member(const Viewer *viewer, Value *value, const char *member, const char *name);

// Goes to the number of that size at that address, which the value holds or points to, and adds the techniques name.
bool value_find_part(const Viewer *viewer, Value *value, uint64_t address, uint64_t size, Arena *arena,
                     const char **name);

uint64_t value_extent(const Value *array);                         // 0 if it is not known
uint64_t value_bytes_from(const Viewer *viewer, uint64_t address); // to the end of its allocation or shared array
uint64_t value_stride(const Value *pointer);

// A number, or a list or an object of those with null for each that has no value. NULL if it is one such number.
json_t *value_json(const Viewer *viewer, Value value, const char *name);
json_t *value_start_json(const Viewer *viewer, Value value, const char *name); // as much as fits on a line
