// Calls and returns. Parameters and local arrays live in a frame on the lane's own stack. Registers stay where they
// are, and are saved only when a function is entered that is already under way in that lane.
#pragma once
#include "sim/machine.h"

SimHandler op_call, op_return;
