#include "base/hash.h"

// Compiled in, so that a user's program, which links our runtime, needs no further shared library.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <inttypes.h>
#include <stdio.h>

static Hash digest(const void *bytes, size_t size) {
    XXH128_hash_t halves = XXH3_128bits(bytes, size);
    return (Hash)halves.high64 << 64 | halves.low64;
}

Hash hash_bytes(Hash hash, const void *bytes, size_t size) {
    const Hash both[] = {hash, digest(size ? bytes : "", size)};
    return digest(both, sizeof both);
}

Hash hash_string(Hash hash, const char *string) {
    return hash_bytes(hash, string, strlen(string));
}

Hash hash_number(Hash hash, double number) {
    return hash_bytes(hash, &number, sizeof number);
}

Label hash_label(Hash hash) {
    Label label;
    snprintf(label.text, sizeof label.text, "%016" PRIx64 "%016" PRIx64, (uint64_t)(hash >> 64), (uint64_t)hash);
    return label;
}

static const Hash FNV_START = (Hash)0x6c62272e07bb0142U << 64 | 0x62b821756295c58dU, FNV_PRIME = (Hash)1 << 88 | 0x13b;

// FNV-1a, with the string's final zero.
static Hash lasting(const char *string) {
    Hash hash = FNV_START;
    do
        hash = (hash ^ (unsigned char)*string) * FNV_PRIME;
    while (*string++);
    return hash;
}

uint64_t hash_lasting_seed(const char *name) {
    return (uint64_t)lasting(name);
}

// The product carries the last characters into the first digits.
Label hash_lasting_mark(const char *path) {
    return hash_label(lasting(path) * FNV_START);
}
