// Which allocations a launch reads and writes. It costs far less than sanitizer/touches.h, and so every launch of a
// program can be followed.
#pragma once
#include "ptx/ptx.h"

// A load is unsteady if it may see another thread's write with no race: it is atomic, volatile or polls. See
// observe/deciders.h for what decides.
enum { LOADS_ANY = 1, LOADS_UNSTEADY = 2, LOADS_DECIDING = 4, LOADS_UNSTEADY_DECIDING = 8 };

typedef struct {
    uint64_t address;
    uint64_t written_to;        // the end of its highest store, or 0
    const PtxStatement *writer; // the one with the lowest line
    unsigned read_widths;       // the widths of the elements, each a power of two, added up as bits
    unsigned write_widths;
    unsigned loads; // their kinds. Those of constant memory count only here
} Reached;

// A zeroed Reach is empty.
typedef struct Reach {
    Arena arena;
    Reached *items;
    int count;
    bool has_atomics;       // with which it may be appending to a list
    bool has_heap;          // which is not among the items
    bool has_judged_values; // a check has looked at data, and not only at addresses and branches
} Reach;
