// Some blocks of a grid that stand for all. Only the simulator runs such a launch.
#pragma once
#include "base/arena.h"
#include "base/shape.h"

typedef struct {
    uint64_t index, weight; // the second: how many of the grid's blocks it stands for
} SampledBlock;

struct SimObserver;

typedef struct BlockSample {
    SampledBlock *blocks; // in their order
    uint64_t count;
    const struct SimObserver *observer; // hears of each access before all others do, and so can make its data
    void *context;
} BlockSample;

// At most so many, but both ends of each axis in any case. It is the same few coordinates along each row and column:
// the two ends, which stand for themselves, and runs of neighbours that are spread evenly between them.
BlockSample sample_choose(Arena *arena, Shape grid, uint64_t most);
