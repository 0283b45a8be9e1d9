// The finding that an overlap of two kernels' touches makes.
#pragma once
#include "sanitizer/touches.h"
#include "sim/machine.h"

// It stands at the first one's line, and its message is only the element's name. False if the memory is gone.
bool touch_finding(const Launch *launch, MessageId id, Overlap overlap, Finding *finding);
