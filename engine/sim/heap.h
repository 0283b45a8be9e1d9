// The memory that kernels allocate. It is kept apart from the host's allocations, as on a GPU.
//
// An address says which block it belongs to, so finding a block takes no search and no lock. A freed block keeps its
// storage for the next of its size: a kernel that races with free can corrupt its own data, but not the simulator.
#pragma once
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { HEAP_CHUNKS = 2048, HEAP_SIZE_CLASSES = 33, HEAP_ALIGN = 4096 };

typedef enum { HEAP_MALLOC, HEAP_PARAMETERS, HEAP_TEXT } HeapUse; // only the first counts towards the limit

typedef struct {
    uint64_t address, size;
    uint8_t *host;
    HeapUse use;
} HeapBlock;

typedef struct {
    pthread_mutex_t lock;
    struct HeapSlot *chunks[HEAP_CHUNKS];
    _Atomic uint32_t slot_count;
    struct HeapSlot *spare[HEAP_SIZE_CLASSES];
    uint64_t used;
    bool has_served; // malloc has been called
} SimHeap;

typedef struct {
    HeapUse use;
    uint64_t size;
    uint64_t hidden; // bytes after `size` that the host can reach and kernels cannot
    uint64_t limit;  // of all blocks from malloc together
} HeapRequest;

void heap_open(SimHeap *heap);
void heap_close(SimHeap *heap);

bool heap_allocate(SimHeap *heap, HeapRequest request, HeapBlock *block); // zeroed; false if there is no room
bool heap_release(SimHeap *heap, uint64_t address, HeapUse use);          // false unless such a block starts there

typedef enum { HEAP_UNKNOWN, HEAP_FREED, HEAP_LIVE } HeapState;

// The block that an address lies in or near. `block` is all zeros unless it is live.
HeapState heap_find(const SimHeap *heap, uint64_t address, HeapBlock *block);

static inline bool heap_claims(uint64_t address) {
    return address >> 62 == 1;
}
