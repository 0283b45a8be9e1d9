// Puts into words why an expression over figures is false.
#pragma once
#include "base/text.h"
#include "subject/expression.h"

// For the author of a claim: its false part, with each name's value.
void sentence_of_claim(const char *expression, const Scope *scope, Text *words);

// For a learner: what the answer does, and what is asked. The names of `settings` are no figures.
void sentence_of_requirement(const char *expression, const Scope *scope, const Scope *settings, Text *words);
