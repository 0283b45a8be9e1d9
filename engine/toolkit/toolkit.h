// Where the CUDA Toolkit is. It is looked for at run time, so the program builds and starts without one.
#pragma once
#include "base/arena.h"

enum { OLDEST_TOOLKIT = 12 };

typedef struct {
    const char *root;
    const char *nvrtc;   // the library
    const char *nvcc;    // NULL if this toolkit has none
    const char *include; // likewise
} Toolkit;

bool toolkit_find(const Toolkit **toolkit, Error *error);
char *toolkit_own_folder(Arena *paths); // where `cudalab setup` puts one

// One of the programs that not every toolkit has, there or on the PATH. NULL if it is in neither.
const char *toolkit_program(Arena *paths, const char *name);
