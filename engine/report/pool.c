#include "report/pool.h"

#include "base/arena.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

// The bytes of a kept one follow it.
typedef struct {
    const void *bytes;
    size_t size;
} Value;

static int compare(const void *left, const void *right) {
    const Value *a = left, *b = right;
    return a->size != b->size ? (a->size > b->size) - (a->size < b->size)
           : a->size          ? memcmp(a->bytes, b->bytes, a->size)
                              : 0;
}

const void *pool_share(Pool *pool, const void *bytes, size_t size) {
    Value wanted = {bytes, size}, **place = (Value **)must(tsearch(&wanted, &pool->tree, compare));
    if (*place == &wanted) {
        Value *kept = must(malloc(sizeof *kept + size));
        *kept = (Value){size ? memcpy(kept + 1, bytes, size) : kept + 1, size};
        *place = kept;
    }
    return (*place)->bytes;
}

const char *pool_text(Pool *pool, const char *text) {
    return pool_share(pool, text, strlen(text) + 1);
}

void pool_free(Pool *pool) {
    tdestroy(pool->tree, free);
    pool->tree = NULL;
}
