// The parts of a requirement that are about how an answer is written.
#pragma once
#include "base/text.h"
#include "lesson/lesson.h"

// If not, `words` takes what was found instead.
bool source_claim_holds(const Claim *claim, const char *source, Text *words);

// Does a template that calls itself, perhaps through others, lie on one of these lines? They have spaces between.
bool source_recurses_on(const char *source, const char *lines);
