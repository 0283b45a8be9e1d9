// What each memory instruction of a kernel is for, as far as its qualifiers and the use of its value tell.
#pragma once
#include "observe/fields.h"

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

typedef struct Site {
    const Insn *insn;
    Use use;
    bool is_volatile, releases, acquires;
    bool is_strong;        // volatile, relaxed or more: it goes past L1
    bool only_steers;      // a load whose value decides a branch or a choice, and reaches no memory
    bool only_counts;      // an atomic that takes a number and waits for nothing, as to find the last block
    bool is_on_part;       // an atomic that changes only some bytes of its word
    bool keeps_other_bits; // a load that is only part of a store into a bit-field
    bool is_read_only;     // a load through the read-only cache, as from a const __restrict__ pointer
    LoadSpan span;
    bool within_block;     // its scope: it is atomic only among the threads of a block
    bool steers;           // its value is compared, or decides a branch
    bool keeps_value;      // an atomic that serves as a load, such as atomicAdd(p, 0)
    uint8_t computed_with; // the elements of a load that are not merely stored again or dropped
} Site;

static inline bool site_loads(const Site *site) {
    return site->use == USE_READ || site->use == USE_POLL;
}

// By Insn.site. They are found once, and last as long as the program.
const Site *sites_of(const SimProgram *program);

const PtxFunction *function_of(const SimProgram *program, const Insn *insn);
