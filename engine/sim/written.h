// Which bytes of some memory have been given a value: a byte of the map for each word, with a bit for each of its
// bytes. Threads that write whole words therefore never touch the same byte of the map.
// The upper half of the byte is 0, or marks the word's unwritten bytes as computed from garbage (sanitizer/garbage.h).
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { WRITTEN_WORD = 4, WRITTEN_WHOLE = 0xf, WRITTEN_MARK_SHIFT = 4, WRITTEN_MARKS = 16 };

static inline uint64_t written_map_size(uint64_t bytes) {
    return bytes / WRITTEN_WORD + 1;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the atomic writes it
static inline void written_mark_byte(uint8_t *map, uint64_t at) {
    uint8_t bit = (uint8_t)(1 << at % WRITTEN_WORD);
    if (!(map[at / WRITTEN_WORD] & bit))
        __atomic_fetch_or(&map[at / WRITTEN_WORD], bit, __ATOMIC_RELAXED);
}

static inline void written_mark(uint8_t *map, uint64_t at, uint64_t size) {
    uint64_t end = at + size;
    for (; at < end && at % WRITTEN_WORD; at++)
        written_mark_byte(map, at);
    while (end > at && end % WRITTEN_WORD)
        written_mark_byte(map, --end);
    if (end - at == WRITTEN_WORD)
        map[at / WRITTEN_WORD] = WRITTEN_WHOLE;
    else
        memset(map + at / WRITTEN_WORD, WRITTEN_WHOLE, (end - at) / WRITTEN_WORD);
}

// `size` is 1, 2, 4 or 8, and divides `at`.
static inline bool written_any(const uint8_t *map, uint64_t at, uint32_t size) {
    const uint8_t *word = &map[at / WRITTEN_WORD];
    return size > WRITTEN_WORD ? (word[0] | word[1]) & WRITTEN_WHOLE
                               : word[0] >> at % WRITTEN_WORD & ((1U << size) - 1);
}

static inline bool written_all(const uint8_t *map, uint64_t words) {
    return !words || (map[0] == WRITTEN_WHOLE && !memcmp(map, map + 1, words - 1));
}

// A bit for each mark on these bytes.
static inline uint16_t written_marks(const uint8_t *map, uint64_t at, uint64_t size) {
    unsigned marks = 0;
    for (uint64_t word = at / WRITTEN_WORD; word * WRITTEN_WORD < at + size; word++)
        for (uint64_t byte = word * WRITTEN_WORD; map[word] > WRITTEN_WHOLE && byte < (word + 1) * WRITTEN_WORD; byte++)
            marks |= (unsigned)(byte - at < size && !written_any(map, byte, 1)) << (map[word] >> WRITTEN_MARK_SHIFT);
    return (uint16_t)marks;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the atomics write it
static inline void written_mark_garbage(uint8_t *map, uint64_t at, uint32_t size, int mark) {
    for (uint64_t byte = at; byte < at + size; byte++) {
        __atomic_fetch_and(&map[byte / WRITTEN_WORD], WRITTEN_WHOLE & ~(1 << byte % WRITTEN_WORD), __ATOMIC_RELAXED);
        __atomic_fetch_or(&map[byte / WRITTEN_WORD], mark << WRITTEN_MARK_SHIFT, __ATOMIC_RELAXED);
    }
}
