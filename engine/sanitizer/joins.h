// Where threads that go round an instruction come back to the code that those who ran it will run too.
#pragma once
#include "sim/program.h"

// Zero it and set `program`. The rest is worked out when first needed.
typedef struct {
    const SimProgram *program;
    int *dominator,
        *post_dominator;       // by basic block: the nearest one; `basic_block_count` stands for outside the function
    int *loop_head, *loop_end; // of the innermost loop around each, or FLOW_NONE
    bool *goes_on;             // a decision, a meeting or shared memory can still be reached from it
    Arena arena;
    const char *path; // of the source file that was read last
    char *source;     // NULL if it cannot be read
} Joins;

typedef struct {
    int *basic_blocks;
    int count;
} JoinList;

// The basic blocks that must follow the instruction and can be reached without it, as far as a thread that enters one
// cannot be said to be leaving: the compiler merges the tails of early returns. The list lives as long as `joins`.
JoinList joins_of(Joins *joins, const Insn *insn);
void joins_free(Joins *joins);
