// An order for a function's basic blocks in which "always run the lanes that are furthest behind" makes divergent
// lanes meet again as early as they can: a block stands after all that lead to it, and a loop's blocks stand together,
// before whatever follows the loop.
#pragma once
#include "ptx/ptx.h"

enum { FLOW_NONE = -1 };

typedef struct {
    int first, end; // its statements; none in a block that only gathers a loop's ways back to its top
    int taken;      // where its closing branch goes, as a position in the order
    int next;       // where it goes otherwise
} FlowBlock;

typedef struct {
    FlowBlock *blocks; // the entry first, and none that cannot be reached
    int count;
} Flow;

// A block with `next` == FLOW_NONE that does not end in a branch runs off the function's end, or has left it already.
Flow flow_order(Arena *arena, const PtxFunction *function);
