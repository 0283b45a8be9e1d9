// The settings at which `verify` tries a lesson's variants: the ends of each parameter's range, and awkward blocks.
#pragma once
#include "subject/settings.h"

typedef struct {
    Settings *items;
    int count;
    const char *capped; // the sizes that stop short of their maximum, as "n=2^22"; "" if none does
} Edges;

// Unless `full`, a size goes only as high as a few times its default.
Edges edges_of(Arena *arena, const Subject *subject, Target target, bool full);
