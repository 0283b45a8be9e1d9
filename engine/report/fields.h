// A record's table of fields, which is all that says how it is written as JSON, how it is read, and which values are
// possible. A worker may be on another machine, and what draws a result divides by its numbers and loops over them.
#pragma once
#include "report/record.h"

#define MOST_COUNT 0x1p56
#define MOST_TIME 1e15 // µs

typedef enum {
    FIELD_BOOL,
    FIELD_INT,
    FIELD_INT64,
    FIELD_REAL,
    FIELD_SHAPE,
    FIELD_ENUM,  // an index into `words`. If the field may be missing, a word that is not among them reads as 0
    FIELD_CHARS, // an array
    FIELD_TEXT,  // points to one of `words`, or without them into the pool
    FIELD_JSON,
    FIELD_AMOUNTS,
    FIELD_NESTED, // with `record` a pointer to one; with `list` a struct of `items` and a size_t `count`
} FieldType;

// What becomes of a field that is 0, empty or NULL.
typedef enum { ZERO_IS_VALUE, ZERO_IS_NULL, ZERO_IS_ABSENT } ZeroMeaning;

typedef struct {
    const char *key;
    size_t offset, size;
    FieldType type;
    ZeroMeaning zero;
    size_t present,
        known;          // each a FLAG, or 0. Without the first the key is left out, and without the second it is null
    double least, most; // of each number in it
    bool whole;         // of amounts
    bool never_read;    // the lab adds it itself
    const char *const *words; // ending with NULL
    const RecordType *record, *list;
} Field;

struct RecordType {
    const Field *fields;
    size_t count, size;
    // In place of fields, for one that is no object in JSON and has no impossible values.
    json_t *(*write)(const void *record);
    void (*read)(const json_t *json, void *record);
};

// clang-format off
#define FIELD_TYPE(value) _Generic(value, \
    bool: FIELD_BOOL, int: FIELD_INT, int64_t: FIELD_INT64, uint64_t: FIELD_INT64, double: FIELD_REAL, \
    Shape: FIELD_SHAPE, unsigned: FIELD_ENUM, char *: FIELD_CHARS, const char *: FIELD_TEXT, json_t *: FIELD_JSON, \
    Amounts: FIELD_AMOUNTS, default: FIELD_NESTED)
#define FIELD_AS(name, Type, member, ...) \
    {.key = name, .offset = offsetof(Type, member), .size = sizeof(__typeof__(((Type *)0)->member)), \
     .type = FIELD_TYPE(((Type *)0)->member), __VA_ARGS__}
#define FIELD(Type, member, ...) FIELD_AS(#member, Type, member, __VA_ARGS__)
#define FLAG(Type, member) (offsetof(Type, member) + 1)
#define RECORD_TYPE(Type, table) {.fields = (table), .count = COUNT_OF(table), .size = sizeof(Type)}
// clang-format on

json_t *record_json(const RecordType *type, const void *record);
json_t *records_json(const RecordType *type, const void *records, size_t count); // their equal values are shared

// Fills in a zeroed record, and fails with the key of the first impossible value. A record that points to nothing but
// `words` needs no pool.
bool record_read(const RecordType *type, const json_t *json, void *record, Pool *pool, Error *error);
#define FAIL_IMPOSSIBLE(error, key) FAIL(error, ERROR_UNAVAILABLE, "its \"%s\" is impossible", key)

// Makes the record point to the pool's copies of all that it points to, but for JSON.
void record_keep(const RecordType *type, void *record, Pool *pool);

// Room for one more, in an array from malloc that began as NULL and has only grown this way.
void *records_grow(void *records, size_t count, size_t size) __attribute__((returns_nonnull));
