// __syncthreads and the named barriers. Threads that have exited are not waited for.
#pragma once
#include "sim/machine.h"

typedef enum { BARRIER_SYNC, BARRIER_ARRIVE, BARRIER_COUNT_TRUE, BARRIER_ALL, BARRIER_ANY } BarrierMode;
SimHandler op_barrier, op_sync_threads; // the second is for all active lanes, at barrier 0 for the whole block
SimHandler op_warpgroup_barrier;
bool barrier_release(Block *block, int warp_count);
void barrier_report_deadlock(Block *block, int warp_count); // its threads die
