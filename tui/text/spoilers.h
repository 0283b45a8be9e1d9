// Hides the results that a text quotes, which would answer a question before it is asked.
#pragma once
#include "base/arena.h"

// The text with one "?" for each time, rate and speed-up, since even their numbers of digits would tell.
const char *spoilers_hide(Arena *arena, const char *text);
