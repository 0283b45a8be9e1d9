// The container in which nvcc puts a file's device code into a program.
#pragma once
#include "base/arena.h"

#define FAT_BINARY_MARK "\x50\xed\x55\xba"
#define FAT_WRAPPER_MARK "\xb1\x43\x62\x46" // of the struct in a program that points to one, from its second word

// Its PTX for the newest architecture up to this one, or NULL. `size` bounds what is read, and may be SIZE_MAX.
const char *fat_binary_ptx(Arena *arena, const void *bytes, size_t size, int architecture);
