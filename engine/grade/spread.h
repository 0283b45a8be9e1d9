// Whether an answer's work is spread over its threads, by the instructions of the busiest against the solution's.
#pragma once
#include "grade/figures.h"

// If not, `words` takes what the answer does. The attempt has a solution.
bool spread_holds(const Attempt *attempt, Text *words);
