// A subject for a file of kernels, guessed from their text.
#pragma once
#include "base/text.h"

// Adds the lesson file for the source `name`. It fails if the text has a main, or no kernel that a subject can launch.
bool draft_subject(const char *name, const char *text, Text *yaml, Error *error);
