// Constant values, each kept once. A loop's launches have the same names, sentences and counters, and so share them.
#pragma once
#include <stddef.h>

// A zeroed Pool is ready for use.
typedef struct {
    void *tree;
} Pool;

// The pool's own copy, which lasts until it is freed.
const void *pool_share(Pool *pool, const void *bytes, size_t size) __attribute__((returns_nonnull));
const char *pool_text(Pool *pool, const char *text) __attribute__((returns_nonnull));
void pool_free(Pool *pool);
