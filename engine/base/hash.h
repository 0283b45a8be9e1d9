// A 128-bit fingerprint (FNV-1a) of contents, to name things in caches. It is no defence against forgery.
#pragma once
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

typedef unsigned __int128 Hash;

#define HASH_START ((Hash)0x6c62272e07bb0142U << 64 | 0x62b821756295c58dU)
#define HASH_PRIME ((Hash)1 << 88 | 0x13b)

static inline Hash hash_bytes(Hash hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * HASH_PRIME;
    return hash;
}

static inline Hash hash_string(Hash hash, const char *string) {
    do
        hash = hash_bytes(hash, string, 1);
    while (*string++);
    return hash;
}

static inline Hash hash_number(Hash hash, double number) {
    char text[32];
    snprintf(text, sizeof text, "%a", number);
    return hash_string(hash, text);
}

static inline Label hash_label(Hash hash) {
    Label label;
    snprintf(label.text, sizeof label.text, "%016" PRIx64 "%016" PRIx64, (uint64_t)(hash >> 64), (uint64_t)hash);
    return label;
}
