// A guess at the machine code that NVIDIA's assembler makes of a kernel's PTX: which accesses it joins, what each
// basic block costs, and which loops only wait.
#pragma once
#include "profiler/values.h"
#include "sim/program.h"

typedef enum { NOT_SERIALISED, SERIALISED_BY_LOCK, SERIALISED_BY_RETRY } Serialisation;

// A load, a store or an atomic.
typedef struct {
    const PtxStatement *statement;
    bool absent;     // from the machine code: it is joined to a neighbour, or passes an argument in registers
    bool polls;      // other threads' writes must reach it, so it goes past L1
    bool signals;    // a volatile or atomic load or store, with which threads can wait for each other
    bool aggregated; // an atomic for which the warp adds up first, and one lane goes to memory
    bool counts;     // an atomic that adds 1, for which shared memory counts lanes in one go
    bool stores;
    bool answers;          // its result is used
    bool deferred;         // and first in a later region
    uint8_t joined;        // the bytes of the wider access that it stands for, or 0
    bool joins_rounds;     // of its loop: only the round in which that wider access begins counts
    bool joins_next_round; // it is part of a wider load there, if the two rounds are in one stage
    uint8_t lead;          // and how many of those come before its own
    uint8_t serialisation; // Serialisation
    uint32_t round;        // in its region: global loads of one round are under way together
} SiteSketch;

enum { QUARTERS = 4 }; // of an SM, each with a scheduler

// Cycles for which one warp keeps a unit busy.
typedef struct {
    double issue;      // its quarter of the SM
    double fp32, fp64; // instructions, for the profile's lanes
    double special;    // the quarter's unit for sines, roots and conversions
    double l1;         // the SM's L1, through which shuffles and barriers go too
    double logic;      // the quarter's unit for bits, comparisons and choices, which has half the lanes
    double tensor;     // the quarter's tensor core, as FLOP in half precision
} UnitLoad;

static inline void load_add(UnitLoad *to, const UnitLoad *load, double times) {
    *to =
        (UnitLoad){to->issue + times * load->issue,     to->fp32 + times * load->fp32, to->fp64 + times * load->fp64,
                   to->special + times * load->special, to->l1 + times * load->l1,     to->logic + times * load->logic,
                   to->tensor + times * load->tensor};
}

enum { WHOLE_FLIGHT = 100 };

typedef struct {
    int latency; // cycles until its result can be used; for a global load, if it hits L1
    UnitLoad load;
} Cost;

// Of a short loop with an unknown number of rounds, the assembler makes stages: four rounds at a time while there are
// so many, then two, then one.
typedef struct {
    uint32_t counter, bound; // rows
    int32_t step;            // 0 if the loop has no stages
} Stages;

// The result of an exact division.
typedef struct {
    uint32_t row;
    bool is_double;
} Quotient;

// A region is basic blocks that the assembler schedules together. Its head has the load and the time of all but those
// that lie aside, which make regions of their own.
typedef enum { REGION_HEAD, REGION_PREDICATED, REGION_REST } RegionPlace;

typedef struct {
    UnitLoad load;
    RegionPlace place;
    bool is_aside; // the region around it branches over it
    Stages stages;
    Quotient *quotients;
    int quotient_count;
    Cost *costs;           // of each of its statements
    uint32_t cycles;       // from start to end for a warp alone, if all loads hit L1
    double barrier_cycles; // of load.l1
    bool settles;          // it needs the result of a deferred load
    uint8_t flight; // of a loop: how much one round takes of a flight, the loads that the assembler starts together
    bool waits;     // it is part of a loop that only waits for another thread, or for the clock
    bool wait_head; // and the first part
    bool wait_work; // or a part that runs once, when the wait is over
    bool is_plain;  // it has no stages and no quotients, and neither waits nor settles
} BasicBlockSketch;

enum { USUAL_REGISTERS = 32 }; // the most with which an SM holds all its warps

typedef struct Sketch {
    struct Sketch *next; // of its program, for another number of registers
    int registers;       // of a thread
    SiteSketch *sites;
    BasicBlockSketch *basic_blocks;
    bool fences;
    bool follows_clock; // it sleeps, or waits for the clock alone
} Sketch;

// It is made once, and lasts as long as the program. `registers` is 0 if the assembler has not told them.
Sketch sketch_of(const SimProgram *program, int registers);

// For sketch.c and its parts: one function of the program.
typedef struct {
    Arena *arena;
    const SimProgram *program;
    Sketch *sketch;
    const PtxFunction *function;
    int first, end; // its basic blocks
    Value *values;
    SiteSketch **sites; // by statement; NULL for those that are no access
} Sketcher;

// How a register changes in a loop of one basic block, as the statement `user` sees it.
typedef struct {
    int64_t step; // in each round
    int zeros;    // its low bits that are 0 in the first
} Stride;

bool sketch_loop_is_counted(const Sketcher *sketcher, const BasicBlock *loop);
bool sketch_loop_joins_rounds(const Sketcher *sketcher, const BasicBlock *loop);
Stages sketch_loop_stages(const Sketcher *sketcher, const BasicBlock *loop);
bool sketch_loop_stride(const Sketcher *sketcher, const BasicBlock *loop, const PtxStatement *user,
                        const PtxOperand *operand, Stride *stride);

int *sketch_live_words(const Sketcher *sketcher); // by basic block, from the function's first

void sketch_join_shared(const Sketcher *sketcher, const BasicBlock *basic_block);
void sketch_find_waits(const Sketcher *sketcher);
void sketch_find_regions(const Sketcher *sketcher);
void sketch_schedule(const Sketcher *sketcher);
