// The instructions around asynchronous work. Most only tell observers of it: see AsyncKind.
#pragma once
#include "sim/observer.h"

SimHandler op_commit, op_await; // for the second, `mode` is how many groups may still be under way

// The address is that of an mbarrier. The first hands it the lanes' work of the kind `async`. The second comes before
// the lanes arrive there, and the third after they have seen its phase end.
SimHandler op_track, op_release, op_acquire;

// For a cp.async that reads only the first bytes, as many as its fragments' source says, and leaves the rest 0.
SimHandler op_load_part;

// False if the address is not in shared memory.
bool mbarrier_find(const Warp *warp, uint64_t shared_address, Mbarrier *barrier);

static inline uint64_t shared_address_of(const Insn *insn, uint64_t address) {
    return insn->space == PTX_GENERIC ? address - SIM_SHARED_WINDOW : address;
}
