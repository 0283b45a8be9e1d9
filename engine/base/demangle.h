// C++'s symbols as people write them. One that is not mangled, or cannot be read, comes back as it is.
#pragma once
#include "base/arena.h"

// Without a function's parameters and a kernel's void: "tile<16, 0>" for _Z4tileILi16ELi0EEvPKfPf.
const char *demangle(Arena *arena, const char *symbol);

// Also without what it is in: "tile" for _ZZ9transposePfE4tile.
const char *demangle_unqualified(Arena *arena, const char *symbol);

// A function's parameter types, such as "float const*". Yields how many there are, or -1 if that is not known.
int demangle_parameters(Arena *arena, const char *symbol, char ***types);

// Of a demangled name: "tile" for "blas::tile<16, 0>". The user may ask for a kernel by either.
const char *kernel_short_name(Arena *arena, const char *name);
bool kernel_is_called(Arena *arena, const char *name, const char *asked);

bool symbol_is_of_cub_or_thrust(const char *symbol);
