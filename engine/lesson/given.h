// The parts of a starter that an exercise gives: whatever an answer has made of them, the starter's own are compiled.
#pragma once
#include "lesson/lesson.h"

typedef struct {
    const char *text; // what is compiled. The learner's own lines keep their numbers
    // The given parts that the answer has changed, and those that it has left out, as "main and fill"; or NULL.
    const char *changed, *missing;
} Completed;

Completed given_complete(Arena *arena, const Exercise *exercise, const char *answer);
