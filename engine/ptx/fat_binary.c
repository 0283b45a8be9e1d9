#include "ptx/fat_binary.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} FatHeader;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t compressed_size, unused;
} FatEntry;

enum { ENTRY_PTX = 1 };

const char *fat_binary_ptx(Arena *arena, const void *bytes, size_t size) {
    FatHeader header;
    FatEntry entry;
    if (size < sizeof header)
        return NULL;
    memcpy(&header, bytes, sizeof header);
    if (header.header_size > size || header.size > size - header.header_size)
        return NULL;
    const char *at = (const char *)bytes + header.header_size;
    for (uint64_t left = header.size; left >= sizeof entry; left -= entry.header_size + entry.size) {
        memcpy(&entry, at, sizeof entry);
        if (entry.header_size < sizeof entry || entry.header_size > left || entry.size > left - entry.header_size)
            return NULL;
        if (entry.kind == ENTRY_PTX && !entry.compressed_size)
            return arena_copy(arena, at + entry.header_size, entry.size);
        at += entry.header_size + entry.size;
    }
    return NULL;
}
