#include "ptx/fat_binary.h"

#include "base/library.h"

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
    uint32_t compressed_size, unused[2], architecture;
    uint64_t name, flags, reserved, plain_size;
} FatEntry;

enum { ENTRY_PTX = 1, FLAG_ZSTD = 0x8000, LARGEST_TEXT = 1 << 30 };

// nvcc compresses with LZ4, or since CUDA 12.8 with Zstandard. cudalab's own builds use neither, so the libraries are
// loaded only for a file that needs them.
static const char *decompress(Arena *arena, const FatEntry *entry, const char *bytes) {
    size_t (*zstd)(void *to, size_t room, const void *from, size_t size) = NULL;
    int (*lz4)(const char *from, char *to, int size, int room) = NULL;
    Error error;
    if (entry->compressed_size > entry->size || entry->size > LARGEST_TEXT || entry->plain_size > LARGEST_TEXT)
        return NULL;
    char *text = ARENA_NEW(arena, char, entry->plain_size + 1);
    bool ok = entry->flags & FLAG_ZSTD
                  ? library_load("libzstd.so.1", &(LibrarySymbol){"ZSTD_decompress", 0}, 1, (void *)&zstd, &error) &&
                        zstd(text, entry->plain_size, bytes, entry->compressed_size) <= entry->plain_size
                  : library_load("liblz4.so.1", &(LibrarySymbol){"LZ4_decompress_safe", 0}, 1, (void *)&lz4, &error) &&
                        lz4(bytes, text, (int)entry->compressed_size, (int)entry->plain_size) > 0;
    return ok ? text : NULL;
}

const char *fat_binary_ptx(Arena *arena, const void *bytes, size_t size, int architecture) {
    FatHeader header;
    FatEntry entry, best = {0};
    const char *found = NULL;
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
        if (entry.kind == ENTRY_PTX && entry.architecture <= (uint32_t)architecture &&
            (!found || entry.architecture > best.architecture)) {
            best = entry;
            found = at + entry.header_size;
        }
        at += entry.header_size + entry.size;
    }
    return !found ? NULL : best.compressed_size ? decompress(arena, &best, found) : arena_copy(arena, found, best.size);
}
