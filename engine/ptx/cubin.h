// What can be read from machine code for a GPU, and from a host's object file that holds device code. Both are ELF.
#pragma once
#include "base/arena.h"
#include "base/text.h"

#define ELF_MARK "\177ELF"
enum { ELF_HEADER_BYTES = 64 };

size_t elf_size(const void *image); // by its header: the tables of a cubin come last

// The fat binary of an object from nvcc -c, or NULL. `size` is the image's, and then that of the fat binary.
const void *object_fat_binary(Arena *arena, const void *image, size_t *size);

// A cubin that is built with -lineinfo holds its PTX, though without the source's lines. Yields how many texts.
int cubin_ptx(Arena *arena, const void *image, size_t size, const char ***texts);

// Adds each function's registers and stack frame, in the words of `ptxas -v`.
void cubin_report(const void *image, size_t size, Text *report);
