// The time model: each part of a GPU would need some time for a grid if it were the only limit, and the grid takes a
// little longer than the slowest.
#pragma once
#include "profiler/counters.h"
#include "sim/block.h"

// clang-format off
#define BOUNDS(X) \
    X(block_start) X(latency) X(dram) X(l2) X(l1) X(constant) X(issue) X(fp64) X(tensor) X(special) X(atomics) \
    X(same_address_stores) X(locks) X(chain) X(link)
// clang-format on

#define X(name) BOUND_##name,
typedef enum { BOUNDS(X) BOUND_COUNT } Bound;
#undef X

typedef struct {
    const CountedGrid *grid;
    const DeviceFacts *facts;
    AccessCounts counts; // of all sites together
    FootprintSummary footprint;
    double blocks, most_resident; // the second: how many the GPU holds at once
    double miss_cycles, barrier_cycles;
    double instructions;        // of the machine code that ran, each once
    double local_overflow;      // the share of local memory that L1 has no room for
    double store_port_us;       // for the busiest SM to send its stores to L2
    double bounds[BOUND_COUNT]; // microseconds
} Model;

// model_words.c
void model_limit(const Model *model, Bound bound, double launch_share, Text *words); // adds a sentence
