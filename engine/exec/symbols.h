// The symbols of object files and libraries, through libelf.
#pragma once
#include "base/arena.h"

typedef struct {
    const char *name;
    bool is_defined;
} ElfSymbol;

typedef struct {
    ElfSymbol *items;
    int count;
} ElfSymbols;

// Adds those that the file offers to others, and those that it needs from them. A file of another kind has none.
bool symbols_read(Arena *arena, const char *path, ElfSymbols *symbols, Error *error);
bool symbols_define(const ElfSymbols *symbols, const char *name);
