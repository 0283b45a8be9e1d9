// The parts of a requirement that are about how an answer is written.
#pragma once
#include "base/text.h"
#include "lesson/lesson.h"

// If not, `words` takes what was found instead.
bool source_claim_holds(const Claim *claim, const char *source, Text *words);
