// What is sure to be over by some point: for each lane of work, all up to a serial number.
//
// A program may have any number of lanes, and each piece of work has a clock that differs little from another. So a
// clock is a tree whose nodes never change, and clocks share the nodes that they agree on.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// A zeroed clock knows nothing. Any other must be freed, and is copied with vector_clock_share.
typedef struct {
    struct ClockNode *root;
} VectorClock;

VectorClock vector_clock_share(VectorClock clock);
void vector_clock_free(VectorClock *clock); // leaves it zeroed
void vector_clock_assign(VectorClock *clock, VectorClock other);

uint64_t vector_clock_get(VectorClock clock, uint64_t lane);
void vector_clock_set(VectorClock *clock, uint64_t lane, uint64_t serial);
void vector_clock_join(VectorClock *clock, VectorClock other);
bool vector_clock_covers(VectorClock clock, VectorClock other); // does it know all that the other knows?
