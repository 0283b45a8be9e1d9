// What each memory instruction of a kernel is for, as far as its qualifiers and the use of its value tell.
#pragma once
#include "sim/program.h"

// Volatile alone makes no race right, but it is how threads have always signalled to each other. So a volatile load is
// a poll if it steers the thread, and a plain read if it only fetches data.
typedef enum {
    USE_READ,
    USE_WRITE,
    USE_POLL,   // also a plain look at a word that an atomic then settles, as in a compare-and-swap loop
    USE_FLAG,   // a volatile store
    USE_ATOMIC, // also a relaxed or releasing store
    USE_COUNT
} Use;

typedef struct {
    const Insn *insn;
    Use use;
    bool is_volatile, releases;
    bool within_block;     // its scope: it is atomic only among the threads of a block
    bool steers;           // its value is compared, or decides a branch
    bool keeps_value;      // an atomic that serves as a load, such as atomicAdd(p, 0)
    uint8_t computed_with; // the elements of a load that are not merely stored again or dropped
} Site;

// By Insn.site.
Site *sites_find(Arena *arena, const SimProgram *program);
