// Global memory: the allocations, and the addresses that kernels know them by.
//
// Those addresses are not the host's. They are handed out far apart and never used twice, so an out-of-bounds access
// lands in a gap, and the allocation beside the gap says which array was meant.
#pragma once
#include "base/arena.h"

#include <pthread.h>
#include <stdint.h>

// Where the other state spaces appear among generic addresses.
#define SIM_PARAM_WINDOW ((uint64_t)0x1c00 << 32)
#define SIM_CODE_WINDOW ((uint64_t)0x1d00 << 32)
#define SIM_LOCAL_WINDOW ((uint64_t)0x1e00 << 32)
#define SIM_SHARED_WINDOW ((uint64_t)0x1f00 << 32)
#define SIM_GLOBAL_START ((uint64_t)0x2000 << 32)

typedef struct {
    uint64_t address, size;
    uint8_t *host;
    char name[48];
    unsigned element_size;
    bool read_only;
    bool shared_with_host;     // its address is the host's, as for managed and pinned memory
    bool borrowed;             // `host` is given, and stays its owner's
    bool starts_unwritten;     // asks for `written`
    bool is_input;             // its owner fills it whole before any use
    bool pinned;               // it lies in the host's memory, and kernels reach it over the link
    uint64_t pitch, row_bytes; // if its rows are padded; else 0
    uint8_t *written;          // which of its bytes have a value, as in sim/written.h; NULL if that is not followed
    int origin;                // for whoever allocates: which of its calls made it
    unsigned flags;            // and that call's flags
} SimRegion;

enum { MOST_FREED_KEPT = 256, HOST_ALIGN = 512 }; // the second for memory that is shared with the host

typedef struct {
    pthread_rwlock_t lock;
    SimRegion *regions; // by address
    size_t count, room;
    uint64_t next_address, used, capacity;
    SimRegion *freed; // the last ones, in a ring
    size_t freed_count;
    _Atomic uint64_t unwritings;  // counts the times that written bytes may have become unwritten
    _Atomic uint16_t taken_marks; // of garbage that a copy has taken where it is not followed: see sim/written.h
} SimMemory;

void memory_open(SimMemory *memory, uint64_t capacity);
void memory_close(SimMemory *memory);

// Fills in `address`, and `host` unless that is borrowed. New memory is zeroed.
bool memory_allocate(SimMemory *memory, SimRegion *region, Error *error);
void memory_release(SimMemory *memory, uint64_t address);

// The allocation that holds the address, or else the one nearest to it. False if none is anywhere near.
bool memory_nearest(SimMemory *memory, uint64_t address, SimRegion *region);

// The allocation that held the address, if it is among those freed last. It has no storage.
bool memory_freed(SimMemory *memory, uint64_t address, SimRegion *region);

// The host's pointer to a range that lies within one allocation, or NULL.
uint8_t *memory_host(SimMemory *memory, uint64_t address, uint64_t size);

// For allocations that follow which of their bytes have a value, and nothing for any other address: the host has
// written these, or has copied them from `from`, which passes on what it lacks.
void memory_note_written(SimMemory *memory, uint64_t address, uint64_t size);
void memory_note_copied(SimMemory *memory, uint64_t to, uint64_t from, uint64_t size);

static inline bool range_holds(uint64_t start, uint64_t length, uint64_t address, uint64_t size) {
    return size <= length && address - start <= length - size;
}
