// A 128-bit fingerprint of contents, to name things in caches. It is no defence against forgery.
#pragma once
#include "base/text.h"

typedef unsigned __int128 Hash;

#define HASH_START ((Hash)0)

// Each adds to `hash`. The values may change from one version to the next.
Hash hash_bytes(Hash hash, const void *bytes, size_t size);
Hash hash_string(Hash hash, const char *string);
Hash hash_number(Hash hash, double number);

Label hash_label(Hash hash);

// These never change: a buffer's random inputs depend on the first, and the second is in the names of stored files.
uint64_t hash_lasting_seed(const char *name);
Label hash_lasting_mark(const char *path);
