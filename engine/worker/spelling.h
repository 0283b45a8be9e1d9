// Names the element or the variable of a finding as the source does: tile[2][0], p[10].b, sum.
#pragma once
#include "report/finding.h"

bool spelling_is_wanted(const Findings *findings);

// With the PTX of a debug build. It clears every finding's `place`, also if there are no texts.
void spelling_apply(Findings *findings, const char *const *texts, int count);
