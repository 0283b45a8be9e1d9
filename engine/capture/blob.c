#include "capture/blob.h"

#include "assets/runtime/capture.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
    char text[PATH_MAX];
} BlobPath;

static BlobPath path_in(const char *folder, const char *name) {
    BlobPath path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

static bool repeats(const uint8_t *bytes, uint64_t size, uint32_t word) {
    return !memcmp(bytes, &word, size < sizeof word ? size : sizeof word) &&
           (size <= sizeof word || !memcmp(bytes, bytes + sizeof word, size - sizeof word));
}

static void fill(uint8_t *bytes, uint64_t size, uint32_t word) {
    for (uint64_t at = 0; at < size; at += sizeof word)
        memcpy(bytes + at, &word, size - at < sizeof word ? size - at : sizeof word);
}

// The file is begun only when the bytes turn out to differ, with all that went before.
static bool append(FILE **file, const char *path, const Blob *blob, uint64_t offset, const uint8_t *bytes,
                   uint64_t size) {
    if (!*file) {
        *file = fopen(path, "we");
        uint32_t words[1024];
        fill((uint8_t *)words, sizeof words, blob->word);
        for (uint64_t at = 0; *file && at < offset; at += sizeof words)
            fwrite(words, sizeof words, 1, *file);
    }
    return *file && fwrite(bytes, size, 1, *file) == 1 && !ferror(*file);
}

bool blob_keep_from(const char *folder, uint64_t size, BlobSource *source, void *context, Blob *blob, Error *error) {
    Label name;
    snprintf(name.text, sizeof name.text, "new-%d", gettid());
    BlobPath new = path_in(folder, name.text);
    uint8_t *chunk = must(malloc(CAPTURE_CHUNK));
    FILE *file = NULL;
    bool ok = true;
    int failure = 0;
    *blob = (Blob){.hash = HASH_START, .size = size, .is_uniform = true};
    for (uint64_t at = 0; ok && at < size; at += CAPTURE_CHUNK) {
        uint64_t length = size - at < CAPTURE_CHUNK ? size - at : CAPTURE_CHUNK;
        if (!(ok = source(context, at, chunk, length, error)))
            break;
        memcpy(&blob->word, chunk, at ? 0 : length < sizeof blob->word ? length : sizeof blob->word);
        blob->hash = hash_bytes(blob->hash, chunk, length);
        blob->is_uniform = blob->is_uniform && repeats(chunk, length, blob->word);
        if (!blob->is_uniform && !failure && !append(&file, new.text, blob, at, chunk, length))
            failure = errno;
    }
    free(chunk);
    if (file && fclose(file) != 0 && !failure)
        failure = errno;
    // A file that is there stays: to replace it would make some file systems write the new one out at once.
    BlobPath path = path_in(folder, hash_label(blob->hash).text);
    if (file && ok && !failure && access(path.text, F_OK) != 0 && rename(new.text, path.text) != 0)
        failure = errno;
    unlink(new.text);
    return ok && (!failure || FAIL_AT(error, ERROR_UNAVAILABLE, folder, 0, "captured memory cannot be kept here: %s",
                                      strerror(failure)));
}

static bool from_memory(void *context, uint64_t offset, void *bytes, uint64_t size, Error *error) {
    (void)error;
    return memcpy(bytes, (const char *)context + offset, size);
}

bool blob_keep(const char *folder, const void *bytes, uint64_t size, Blob *blob, Error *error) {
    return blob_keep_from(folder, size, from_memory, (void *)bytes, blob, error);
}

bool blob_read(const char *folder, const Blob *blob, uint64_t offset, void *bytes, uint64_t size, Error *error) {
    if (blob->is_uniform || !size) {
        fill(bytes, size, blob->word);
        return true;
    }
    FILE *file = fopen(path_in(folder, hash_label(blob->hash).text).text, "re");
    bool ok = file && fseeko(file, (off_t)offset, SEEK_SET) == 0 && fread(bytes, size, 1, file) == 1;
    if (file)
        fclose(file);
    return ok || FAIL(error, ERROR_UNAVAILABLE, "the captured launch is no longer in the cache: run the program again");
}

bool blob_load(Arena *arena, const char *folder, const Blob *blob, char **bytes, Error *error) {
    *bytes = ARENA_NEW(arena, char, blob->size + 1);
    return blob_read(folder, blob, 0, *bytes, blob->size, error);
}
