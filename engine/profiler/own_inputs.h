// Which writes depend on what the thread itself has loaded from global memory, by their value, their address or the
// branches that lead to them. The result of a vote is the warp's, and depends on no single thread.
//
// Values are followed through registers and into calls. In doubt, a write does not depend on them.
#pragma once
#include "sim/program.h"

const bool *own_inputs_find(Arena *arena, const SimProgram *program); // by Insn.site
