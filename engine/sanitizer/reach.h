// Which allocations a launch reads and writes. It costs far less than sanitizer/touches.h, and so every launch of a
// program can be followed.
#pragma once
#include "ptx/ptx.h"

typedef struct {
    uint64_t address;
    uint64_t written_to;        // the end of its highest store, or 0
    const PtxStatement *writer; // the one with the lowest line
    unsigned read_widths;       // the widths of the elements, each a power of two, added up as bits
    unsigned write_widths;
} Reached;

// A zeroed Reach is empty.
typedef struct Reach {
    Arena arena;
    Reached *items;
    int count;
    bool has_atomics; // with which it may be appending to a list
} Reach;
