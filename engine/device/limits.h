// What a GPU allows. A launch beyond it is refused with the limit's name, on either back end.
#pragma once
#include "base/shape.h"

enum {
    WARP_SIZE = 32,
    MOST_BLOCK_THREADS = 1024,
    SHARED_RESERVED_PER_BLOCK = 1024,
    MOST_SHARED_BYTES = 48 * 1024, // for a block whose kernel has not asked for more
};

// These limits are the same on every GPU that CUDA 12 supports.
bool limits_check_block(Shape block, Error *error);
bool limits_check_grid(Shape grid, Error *error);

typedef struct {
    int64_t max_threads; // of a block: fewer than 1024 where registers or __launch_bounds__ say so
    uint64_t static_shared;
    int registers;       // 0 when not known
    uint64_t max_shared; // 0 unless the kernel has asked for another limit
} KernelNeeds;

bool limits_check_launch(Shape grid, Shape block, uint64_t dynamic_shared, const KernelNeeds *needs, Error *error);

// A GPU, real or simulated.
typedef struct {
    char name[256];
    int major, minor; // compute capability
    int multiprocessors;
    int threads_per_multiprocessor, blocks_per_multiprocessor;
    uint64_t shared_per_multiprocessor;
    uint64_t memory, l2_cache;
    int clock_mhz, memory_clock_mhz, memory_bus_bits; // of a profile
} DeviceFacts;

// How many blocks one SM holds at once, as far as their threads and shared memory decide it.
int resident_blocks(const DeviceFacts *facts, int warps, uint64_t shared_bytes);

// Reads assets/profiles/NAME.yaml.
bool profile_load(const char *name, DeviceFacts *facts, Error *error);
