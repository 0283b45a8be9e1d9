// Lazy answers that are made from an exercise's solution, and that it must not let pass.
#pragma once
#include "lesson/lesson.h"

// Both are NULL if it has no kernel besides those that are given.
const char *cheat_empty_kernels(Arena *arena, const Exercise *exercise);
const char *cheat_one_thread(Arena *arena,
                             const Exercise *exercise); // it does what all threads would, one after another
