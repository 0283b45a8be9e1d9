// Spreads a grid's blocks over the cores. Each core runs one block to its end and then the next. Only when its blocks
// spin does it take on more at once, up to as many as the simulated GPU could keep resident.
#pragma once
#include "sim/machine.h"

bool grid_run(const Grid *grid, GridTree *tree, const SimRun *run, Error *error);
