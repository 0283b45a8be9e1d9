// Dynamic parallelism: the grids, copies and fills that a kernel asks for.
//
// They run when their parent has ended, one at a time in the order asked, each with all that it asks for in turn, and
// those of the tail stream last. That keeps every promise of streams and events, so events are only noted for
// the observers.
#pragma once
#include "sim/builtin.h"

bool grid_tree_run(const Grid *root, const SimRun *run, Error *error);

RuntimeCall child_buffer, child_buffer_v2, child_launch, child_launch_v2;
RuntimeCall child_copy, child_copy_2d, child_fill, child_fill_2d;
RuntimeCall child_record_event, child_await_event;
