// What decides a build besides its sources: the compilers, and the variables that they read.
#pragma once
#include "base/hash.h"
#include "toolkit/toolkit.h"

Hash environment_hash(const Toolkit *toolkit);

// For the files of the system and the toolkit, which are many and change only by being replaced. They may be missing.
Hash environment_hash_file(Hash hash, const char *path);

// Adds the folders in which those variables make the compiler look for headers.
void environment_header_folders(Arena *arena, const char ***folders, int *count);
