// Whether two sources are the same apart from their names, comments and layout.
#pragma once
#include "base/hash.h"

Hash likeness_of(const char *source); // equal for such sources
