// Memory that is freed all at once. A zeroed Arena is ready for use.
#pragma once
#include "base/error.h"

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define ROUND_UP(value, unit) (((value) + (unit)-1) / (unit) * (unit))

typedef struct Arena {
    struct ArenaChunk *last;
} Arena;

// Small allocations do not fail: the process ends if they would. Sizes that a user chooses are checked by their
// callers.
void *must(void *allocated) __attribute__((returns_nonnull));

void *arena_alloc(Arena *arena, size_t size) __attribute__((returns_nonnull)); // zeroed
char *arena_copy(Arena *arena, const char *text, size_t length) __attribute__((returns_nonnull));
char *arena_string(Arena *arena, const char *text) __attribute__((returns_nonnull));
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3) __attribute__((returns_nonnull));
// The list with one more item, as in "a, b and c". It begins as NULL.
const char *arena_list(Arena *arena, const char *list, const char *item, bool is_last);
void arena_free(Arena *arena);

void *arena_grow(Arena *arena, void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));

#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))

// Appends a zeroed item to an array that began empty and has only grown this way, and yields its address.
#define ARENA_PUSH(arena, items, count)                                                                                \
    ((items) = arena_grow(arena, items, (size_t)(count), sizeof(__typeof__(*(items)))), &(items)[(count)++])
