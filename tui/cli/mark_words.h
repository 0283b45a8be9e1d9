// A MARK of docs/reference/grading.md in words.
#pragma once
#include "base/arena.h"

#include <jansson.h>

const char *mark_summary(Arena *arena, const json_t *mark); // as "failed case 2 of 5, race, seed 66"
const char *mark_cause(Arena *arena, const json_t *mark);   // its message, with what its first finding adds
