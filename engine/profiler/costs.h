// What a PTX instruction costs once it is machine code.
#pragma once
#include "profiler/sketch.h"

typedef struct {
    int latency; // cycles until its result can be used; for a global load, if it hits L1
    UnitLoad load;
} Cost;

Cost cost_of(const PtxStatement *statement, const Value *values);
