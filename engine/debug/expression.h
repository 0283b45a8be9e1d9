// C's expressions over a thread's variables, without calls and assignments.
#pragma once
#include "debug/value.h"

// A viewer with no timeline only checks its syntax.
bool expression_evaluate(const Viewer *viewer, const char *text, Value *value);
bool expression_holds(const Viewer *viewer, const char *text, bool *holds);
json_t *expression_json(const Viewer *viewer, const char *text); // NULL if it fails
