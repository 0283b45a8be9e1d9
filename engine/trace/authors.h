// Which thread wrote or read each element of some buffers, and which threads touched none.
#pragma once
#include "sim/sim.h"

typedef struct {
    bool known;
    bool several; // other threads did too
    uint64_t block;
    int thread, launch, line;
} Author;

// Of a buffer that is written, the last writer is kept; of any other, the first reader.
typedef struct {
    uint64_t address, count;
    unsigned element_size;
    bool written;
    _Atomic uint64_t *entries; // NULL if the buffer is too large to follow
} BufferAuthors;

typedef struct {
    uint32_t *busy; // for each warp of the grid, the lanes that touched a buffer; NULL if there are too many
    int warps_per_block;
} ActiveThreads;

typedef struct {
    Arena arena;
    BufferAuthors *buffers;
    ActiveThreads *launches;
    int buffer_count, launch_count;
    uint64_t warps; // of all launches
} Authors;

extern const SimObserver authors_observer; // its context is an Authors

void authors_follow(Authors *authors, const DeviceBuffer *buffer, bool written);
Author authors_of(const BufferAuthors *followed, uint64_t index);
void authors_free(Authors *authors);
