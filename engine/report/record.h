// What all records have in common. fields.h has their tables, which only this folder needs.
#pragma once
#include "base/arena.h"
#include "base/shape.h"
#include "report/pool.h"

#include <jansson.h>

typedef struct RecordType RecordType;

double record_number(const RecordType *type, const void *record, const char *key); // 0 if there is no such number

// Numbers under names that are not known beforehand: an object in JSON.
typedef struct {
    const char *name;
    double value;
} Amount;

typedef struct {
    const Amount *items; // NULL if they are not known
    size_t count;
} Amounts;

bool amounts_equal(Amounts a, Amounts b); // both are known, and the order does not matter
