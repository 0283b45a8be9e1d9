// Which inputs of a kernel decide what the observers see of it: its addresses, its branches and the lanes that meet.
// Values are followed through registers, shared memory and local memory, and in doubt they count.
#pragma once
#include "sim/program.h"

typedef struct Deciders {
    bool are_unknown;      // something else decides too, such as the clock, the heap, a texture or a child grid
    bool has_unseen_loads; // of which no observer hears
    bool *sites;           // by Insn.site: what it loads decides
    uint8_t *parameters;   // all ones for each byte that decides
} Deciders;

// They are found once, and last as long as the program.
const Deciders *deciders_of(const SimProgram *program);
