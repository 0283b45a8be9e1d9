// Integer expressions over named values, as in "ceil_div(n, block.x)". They are C's, with ^ for a power.
#pragma once
#include "base/error.h"

#include <stdint.h>

enum { DEEPEST_EXPRESSION = 64, LONGEST_EXPRESSION = 4096, MOST_NAMES = 208 };

typedef struct {
    const char *names[MOST_NAMES];
    int64_t values[MOST_NAMES];
    int count;
    bool (*find_more)(const void *context, const char *name, int64_t *value); // for any other name; may be NULL
    const void *context;
} Scope;

void scope_set(Scope *scope, const char *name, int64_t value);
bool scope_get(const Scope *scope, const char *name, int64_t *value);

bool expression_value(const char *text, const Scope *scope, int64_t *value, Error *error);

// Checks the grammar and the names, and computes nothing.
bool expression_check(const char *text, const Scope *scope, Error *error);
