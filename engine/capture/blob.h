// Bytes kept in a folder under the name of their hash, so that memory which has not changed is kept once.
#pragma once
#include "base/arena.h"
#include "base/hash.h"

typedef struct {
    Hash hash;
    uint64_t size;
    bool is_uniform; // every word is `word`, and there is no file
    uint32_t word;
} Blob;

static inline bool blob_is(const Blob *a, const Blob *b) {
    return a->hash == b->hash && a->size == b->size;
}

// Gives the next `size` bytes, which start at `offset`.
typedef bool BlobSource(void *context, uint64_t offset, void *bytes, uint64_t size, Error *error);

// It takes all the bytes from the source even if they cannot be kept.
bool blob_keep_from(const char *folder, uint64_t size, BlobSource *source, void *context, Blob *blob, Error *error);
bool blob_keep(const char *folder, const void *bytes, uint64_t size, Blob *blob, Error *error);

// `offset` is a multiple of 4.
bool blob_read(const char *folder, const Blob *blob, uint64_t offset, void *bytes, uint64_t size, Error *error);
bool blob_load(Arena *arena, const char *folder, const Blob *blob, char **bytes, Error *error); // with a NUL after them
