// Shared libraries loaded at run time, so that one binary starts with or without NVIDIA's software.
#pragma once
#include "base/error.h"

#include <stddef.h>

typedef struct {
    const char *name;
    size_t offset; // of its function pointer in the caller's table
} LibrarySymbol;

bool library_load(const char *path, const LibrarySymbol *symbols, size_t count, void *table, Error *error);
