// Empties the GPU's L2 cache before a timed run.
#pragma once
#include "gpu/driver.h"

#include <stdint.h>

typedef struct {
    DriverFunction kernel;
    DriverPointer buffer;
    unsigned blocks;
} Flusher;

// It lives as long as the current context.
bool flusher_open(Flusher *flusher, uint64_t cache_bytes, Error *error);

// This also keeps the GPU busy while the timed work is queued behind it.
bool flusher_run(Flusher *flusher, Error *error);
