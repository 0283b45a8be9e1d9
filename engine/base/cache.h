// The cache on disk: entries that show whether they are whole, in folders that do not grow for ever.
#pragma once
#include "base/arena.h"

#include <stdint.h>

// An entry is its contents with a checksum after them, which an executable does not mind.
bool cache_write(const char *path, const char *contents, size_t size, Error *error);

// False if there is none, or it is damaged. The contents have a NUL after them.
bool cache_read(Arena *arena, const char *path, char **contents, size_t *size);

// Removes what has gone unused for longest, until the rest of the cache's folder `name` is within `limit` bytes.
void cache_trim(const char *name, uint64_t limit);
