// Runs one warp. Of its divergent paths the one furthest behind goes first, which with the order of ptx/flow.h makes
// lanes meet again where they do on a GPU. A path that spins gives way, so that it cannot starve the one it waits for.
#pragma once
#include "sim/machine.h"

Turn warps_run(Warp *warps, int count); // gives each a turn, and yields the most serious
void warp_wake(Warp *warp, PathState state);
SimHandler op_guarded, op_guarded_branch; // these two get the active lanes
SimHandler op_branch, op_loop, op_exit, op_poll, op_fence, op_clock, op_sleep, op_trap, op_unsupported, op_active_mask;
