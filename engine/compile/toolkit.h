// Where the CUDA Toolkit is. It is looked for at run time, so the program builds and starts without one.
#pragma once
#include "base/error.h"

typedef struct {
    const char *root;
    const char *nvrtc;   // the library
    const char *nvcc;    // NULL if this toolkit has none
    const char *include; // likewise
} Toolkit;

bool toolkit_find(const Toolkit **toolkit, Error *error);
