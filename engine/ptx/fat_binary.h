// The container in which nvcc puts a file's device code into a program.
#pragma once
#include "base/arena.h"

// Its first PTX text that is not compressed, or NULL. `size` bounds what is read, and may be SIZE_MAX.
const char *fat_binary_ptx(Arena *arena, const void *bytes, size_t size);
