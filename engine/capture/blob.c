#include "capture/blob.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    char text[PATH_MAX];
} BlobPath;

static BlobPath path_of(const char *folder, const Blob *blob) {
    BlobPath path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, hash_label(blob->hash).text);
    return path;
}

static bool is_there(const char *folder, const Blob *blob) {
    return blob->is_uniform || access(path_of(folder, blob).text, F_OK) == 0;
}

static bool repeats(const uint8_t *bytes, uint64_t size, uint32_t word) {
    return !memcmp(bytes, &word, size < sizeof word ? size : sizeof word) &&
           (size <= sizeof word || !memcmp(bytes, bytes + sizeof word, size - sizeof word));
}

static void fill(uint8_t *bytes, uint64_t size, uint32_t word) {
    for (uint64_t at = 0; at < size; at += sizeof word)
        memcpy(bytes + at, &word, size - at < sizeof word ? size - at : sizeof word);
}

// Yields an errno. Another worker may read the folder meanwhile, so the file gets its name when it is whole.
static int write_file(BlobKeeper *keeper, const Blob *blob, const void *bytes, uint64_t size) {
    BlobPath new;
    snprintf(new.text, sizeof new.text, "%s/new-%d", keeper->folder, gettid());
    FILE *file = fopen(new.text, "we");
    int failure = file && fwrite(bytes, size, 1, file) == 1 ? 0 : errno;
    if (file && fclose(file) != 0 && !failure)
        failure = errno;
    if (!failure && rename(new.text, path_of(keeper->folder, blob).text) != 0)
        failure = errno;
    if (failure)
        unlink(new.text);
    keeper->room -= failure ? 0 : (int64_t)size;
    return failure;
}

static int keep_piece(BlobKeeper *keeper, uint64_t offset, const uint8_t *bytes, uint64_t size, Blob *piece) {
    piece->hash = hash_bytes(HASH_START, bytes, size);
    piece->size = size;
    memcpy(&piece->word, bytes, size < sizeof piece->word ? size : sizeof piece->word);
    piece->is_uniform = repeats(bytes, size, piece->word);
    bool is_stored = is_there(keeper->folder, piece);
    piece->has_gaps = !is_stored && offset && keeper->room < (int64_t)size && keeper->can_be_remade &&
                      keeper->can_be_remade(keeper->context, offset, bytes, size);
    if (piece->is_uniform || piece->has_gaps)
        return 0;
    if (keeper->may_store && !keeper->may_store(keeper->context, piece, is_stored))
        return EDQUOT;
    return is_stored ? 0 : write_file(keeper, piece, bytes, size);
}

void blob_remove_piece(const char *folder, const Blob *piece) {
    unlink(path_of(folder, piece).text);
}

bool blob_keep_from(BlobKeeper *keeper, uint64_t size, Blob *blob, Error *error) {
    uint64_t count = (size + BLOB_PIECE - 1) / BLOB_PIECE;
    Blob *pieces = must(calloc(count + 1, sizeof *pieces));
    uint8_t *bytes = must(malloc(BLOB_PIECE));
    bool ok = true;
    int failure = 0;
    *blob = (Blob){.hash = HASH_START, .size = size, .is_uniform = true};
    for (uint64_t i = 0, at = 0; i < count; i++, at += BLOB_PIECE) {
        if (!(ok = keeper->source(keeper->context, at, bytes, blob_piece_size(size, at), error)))
            break;
        failure = failure ? failure : keep_piece(keeper, at, bytes, blob_piece_size(size, at), &pieces[i]);
        blob->hash = count == 1 ? pieces[i].hash : hash_bytes(blob->hash + 1, &pieces[i].hash, sizeof(Hash));
        blob->word = pieces[0].word;
        blob->is_uniform &= pieces[i].is_uniform && pieces[i].word == blob->word;
        blob->has_gaps |= pieces[i].has_gaps;
    }
    if (ok && !failure && !is_there(keeper->folder, blob))
        failure = write_file(keeper, blob, pieces, count * sizeof *pieces);
    free(bytes);
    free(pieces);
    return ok && (!failure || FAIL_AT(error, ERROR_UNAVAILABLE, keeper->folder, 0,
                                      "captured memory cannot be kept here: %s", strerror(failure)));
}

static bool from_memory(void *context, uint64_t offset, void *bytes, uint64_t size, Error *error) {
    (void)error;
    return memcpy(bytes, (const char *)context + offset, size);
}

bool blob_keep(const char *folder, const void *bytes, uint64_t size, Blob *blob, Error *error) {
    return blob_keep_from(&(BlobKeeper){folder, from_memory, .context = (void *)bytes}, size, blob, error);
}

static bool read_file(const char *folder, const Blob *blob, uint64_t offset, void *bytes, uint64_t size) {
    if (blob->is_uniform) {
        fill(bytes, size, blob->word);
        return true;
    }
    FILE *file = fopen(path_of(folder, blob).text, "re");
    bool ok = file && setvbuf(file, NULL, _IONBF, 0) == 0 && fseeko(file, (off_t)offset, SEEK_SET) == 0 &&
              fread(bytes, size, 1, file) == 1;
    if (file)
        fclose(file);
    return ok;
}

// Of a uniform blob, the piece has the hash of the whole.
static bool find_piece(const char *folder, const Blob *blob, uint64_t offset, Blob *piece) {
    *piece = *blob;
    return blob->is_uniform || blob->size <= BLOB_PIECE ||
           read_file(folder, blob, offset / BLOB_PIECE * sizeof *piece, piece, sizeof *piece);
}

bool blob_read_with(const char *folder, const Blob *blob, BlobSource *gaps, void *context, uint64_t offset, void *bytes,
                    uint64_t size, Error *error) {
    for (uint64_t done = 0, length = 0; done < size; done += length) {
        uint64_t at = offset + done, within = at % BLOB_PIECE;
        Blob piece;
        length = size - done < BLOB_PIECE - within ? size - done : BLOB_PIECE - within;
        bool is_known = find_piece(folder, blob, at, &piece);
        if (is_known && read_file(folder, &piece, within, (char *)bytes + done, length))
            continue;
        if (!is_known || !gaps || !blob->has_gaps)
            return FAIL_AS_GONE(error);
        if (!gaps(context, at, (char *)bytes + done, length, error))
            return false;
    }
    return true;
}

bool blob_read(const char *folder, const Blob *blob, uint64_t offset, void *bytes, uint64_t size, Error *error) {
    return blob_read_with(folder, blob, NULL, NULL, offset, bytes, size, error);
}

bool blob_load(Arena *arena, const char *folder, const Blob *blob, char **bytes, Error *error) {
    *bytes = ARENA_NEW(arena, char, blob->size + 1);
    return blob_read(folder, blob, 0, *bytes, blob->size, error);
}

bool blob_piece_is(const char *folder, const Blob *blob, uint64_t offset, const void *bytes) {
    Blob piece;
    uint64_t size = blob_piece_size(blob->size, offset);
    return find_piece(folder, blob, offset, &piece) &&
           (piece.is_uniform ? repeats(bytes, size, piece.word) : piece.hash == hash_bytes(HASH_START, bytes, size));
}

bool blob_piece_is_gap(const char *folder, const Blob *blob, uint64_t offset) {
    Blob piece;
    return blob->has_gaps && find_piece(folder, blob, offset, &piece) && !is_there(folder, &piece);
}
