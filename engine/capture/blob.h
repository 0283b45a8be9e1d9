// Bytes kept in a folder in pieces, each under the name of its hash, so that memory which has not changed is kept once.
// A piece that its keeper can make again may be left out. That is a gap: only its hash is kept.
//
// Only a replay can tell what a launch leaves, since the host or a library may write between two captures. So a piece
// becomes a gap only if a replay of the earlier launch has left the same.
#pragma once
#include "base/arena.h"
#include "base/hash.h"

enum { BLOB_PIECE = 256 << 10 };

// The file of a blob with several pieces lists them, each as a Blob.
typedef struct {
    Hash hash;
    uint64_t size;
    bool is_uniform; // every word is `word`, and there is no file
    bool has_gaps;
    uint32_t word;
} Blob;

static inline bool blob_is(const Blob *a, const Blob *b) {
    return a->hash == b->hash && a->size == b->size;
}

#define FAIL_AS_GONE(error)                                                                                            \
    FAIL(error, ERROR_UNAVAILABLE, "the captured launch is no longer in the cache: run the program again")

// Gives the `size` bytes that start at `offset`.
typedef bool BlobSource(void *context, uint64_t offset, void *bytes, uint64_t size, Error *error);

typedef struct {
    const char *folder;
    BlobSource *source;
    // Whether a new piece can be a gap; may be NULL. It is asked only when the room is used up, and never of the first.
    bool (*can_be_remade)(void *context, uint64_t offset, const void *bytes, uint64_t size);
    void *context; // of all three
    int64_t room;  // goes down by what is written, also below 0
    // Whether a piece may take room on disk, where it `is_there` already or not; may be NULL. A refusal fails the blob.
    bool (*may_store)(void *context, const Blob *piece, bool is_there);
} BlobKeeper;

// It takes all the bytes from the source, in order, even if they cannot be kept.
bool blob_keep_from(BlobKeeper *keeper, uint64_t size, Blob *blob, Error *error);
bool blob_keep(const char *folder, const void *bytes, uint64_t size, Blob *blob, Error *error);
void blob_remove_piece(const char *folder, const Blob *piece);

// `offset` is a multiple of 4. The first asks `gaps` for what is not kept, and the others fail there.
bool blob_read_with(const char *folder, const Blob *blob, BlobSource *gaps, void *context, uint64_t offset, void *bytes,
                    uint64_t size, Error *error);
bool blob_read(const char *folder, const Blob *blob, uint64_t offset, void *bytes, uint64_t size, Error *error);
bool blob_load(Arena *arena, const char *folder, const Blob *blob, char **bytes, Error *error); // with a NUL after them

// Of the piece that starts at `offset`. The first goes by its hash, so it also answers for a gap.
bool blob_piece_is(const char *folder, const Blob *blob, uint64_t offset, const void *bytes);
bool blob_piece_is_gap(const char *folder, const Blob *blob, uint64_t offset);

static inline uint64_t blob_piece_size(uint64_t blob_size, uint64_t offset) {
    return blob_size - offset < BLOB_PIECE ? blob_size - offset : BLOB_PIECE;
}
