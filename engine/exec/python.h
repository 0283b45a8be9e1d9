// A Python that can run Numba programs.
#pragma once
#include "base/arena.h"
#include "base/text.h"

typedef struct {
    const char *path;
    const char *numba_version; // that of numba-cuda
    const char *cure;          // a command that gives a Python what it lacks
} Python;

static inline bool is_script(const char *path) {
    return text_ends(path, ".py");
}

// The `chosen` one if that is not NULL. Else the first usable one of python3 and cudalab's own environments. A failure
// leaves only the cure, and does not name it.
bool python_find(Arena *arena, const char *chosen, Python *python, Error *error);

// The word as sh reads it.
const char *shell_quoted(Arena *arena, const char *word);
