#include "base/arena.h"

#include "base/text.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 4 };

// For fuzzing, each allocation is a block of its exact size, so that AddressSanitizer sees where it ends.
#ifdef ARENA_UNPOOLED
enum { CHUNK_BYTES = 0, GRAIN = 1 };
#else
enum { CHUNK_BYTES = 16 * 1024, GRAIN = alignof(max_align_t) };
#endif

typedef struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t used, size;
    alignas(max_align_t) char bytes[];
} ArenaChunk;

void *must(void *allocated) {
    if (!allocated)
        abort();
    return allocated;
}

void *arena_alloc(Arena *arena, size_t size) {
    size = ROUND_UP(size, GRAIN);
    ArenaChunk *chunk = arena->last;
    if (!chunk || chunk->size - chunk->used <= size) {
        size_t capacity = size > CHUNK_BYTES ? size : CHUNK_BYTES;
        chunk = must(calloc(1, sizeof *chunk + capacity));
        chunk->previous = arena->last;
        chunk->size = capacity;
        arena->last = chunk;
    }
    chunk->used += size;
    return chunk->bytes + chunk->used - size;
}

char *arena_copy(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_string(Arena *arena, const char *text) {
    return arena_copy(arena, text, strlen(text));
}

char *arena_format(Arena *arena, const char *format, ...) {
    Text text = {0};
    TEXT_FORMAT_REST(&text, format);
    char *kept = arena_copy(arena, text_string(&text), text.length);
    text_free(&text);
    return kept;
}

const char *arena_list(Arena *arena, const char *list, const char *item, bool is_last) {
    // TRANSLATORS: the end of a list.
    return list ? arena_format(arena, is_last ? M_("%s and %s") : "%s, %s", list, item) : item;
}

// The capacity is not stored: it is the count, rounded up to a power of two.
void *arena_grow(Arena *arena, void *items, size_t count, size_t item_size) {
    if (count == 0)
        return arena_alloc(arena, FIRST_CAPACITY * item_size);
    if (count < FIRST_CAPACITY || (count & (count - 1)))
        return items;
    return memcpy(arena_alloc(arena, 2 * count * item_size), items, count * item_size);
}

void arena_free(Arena *arena) {
    while (arena->last) {
        ArenaChunk *chunk = arena->last;
        arena->last = chunk->previous;
        free(chunk);
    }
}
