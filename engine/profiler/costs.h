// What a PTX instruction costs once it is machine code.
#pragma once
#include "profiler/sketch.h"

Cost cost_of(const PtxStatement *statement, const Value *values, const DeviceFacts *facts);

// The floating-point operations that one thread does in it. A fused multiply-add is two.
int flops_of(const PtxStatement *statement);
