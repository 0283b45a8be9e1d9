// The variables that a thread's source can name where the thread is.
#pragma once
#include "debug/value.h"

bool names_find(const Viewer *viewer, const char *name, Value *value);

// Those of the thread's function, the innermost last, with a space after each.
const char *names_in_scope(const Viewer *viewer, Arena *arena);
