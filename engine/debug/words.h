// A value of the debugger's answers as text.
#pragma once
#include "base/arena.h"

#include <jansson.h>

// A number with the digits that it needs and no more, or a string. NULL for anything else.
const char *debug_scalar_words(Arena *arena, const json_t *value);
