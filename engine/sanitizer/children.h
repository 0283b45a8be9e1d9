// Races between the grids of one launch by the host: between children in different streams, and between a child and
// what its parent has not done before launching it.
#pragma once
#include "observe/observers.h"

void children_finish(Analysis *analysis, bool completed); // after the last grid
