#include "sim/heap.h"

#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

// An address is, from the top: the bits 01, how often its slot has been used, the slot, and 8 GiB for the block to
// stand in the middle of.
enum { SLOT_SHIFT = 33, GENERATION_SHIFT = 56, GENERATIONS = 64, CHUNK_SLOTS = 4096, GRAIN = 16 };
#define LARGEST_BLOCK ((uint64_t)1 << (HEAP_SIZE_CLASSES - 1))

typedef struct HeapSlot {
    _Atomic uint64_t address; // 0 while it is free
    _Atomic uint64_t size;
    _Atomic HeapUse use;
    uint8_t *host;
    uint32_t index;
    uint8_t size_class, generation;
    struct HeapSlot *next_spare;
} HeapSlot;

void heap_open(SimHeap *heap) {
    *heap = (SimHeap){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static HeapSlot *slot_at(const SimHeap *heap, uint32_t index) {
    return &heap->chunks[index / CHUNK_SLOTS][index % CHUNK_SLOTS];
}

void heap_close(SimHeap *heap) {
    for (uint32_t i = 0; i < heap->slot_count; i++)
        free(slot_at(heap, i)->host);
    for (int i = 0; i < HEAP_CHUNKS; i++)
        free(heap->chunks[i]);
    pthread_mutex_destroy(&heap->lock);
}

static HeapSlot *slot_of(const SimHeap *heap, uint64_t address) {
    uint32_t index = (address >> SLOT_SHIFT) % ((uint64_t)HEAP_CHUNKS * CHUNK_SLOTS);
    return heap_claims(address) && index < heap->slot_count ? slot_at(heap, index) : NULL;
}

// Blocks differ in their low bits too, for the sake of programs that hash pointers.
static uint64_t next_address(HeapSlot *slot) {
    const uint64_t margin = (uint64_t)1 << 31;
    slot->generation = (slot->generation + 1) % GENERATIONS;
    return (uint64_t)1 << 62 | (uint64_t)slot->generation << GENERATION_SHIFT | (uint64_t)slot->index << SLOT_SHIFT |
           margin | (uint64_t)slot->index * HEAP_ALIGN % margin;
}

// NVIDIA's allocator wastes much: on an H100, 8 MiB hold 3,778 blocks of 1 KiB, 78 of 64 KiB, or one of 7 MiB.
static uint64_t charge(HeapUse use, uint64_t size) {
    enum { LEAST_WASTE = 48, MOST_WASTE = 40 << 10 };
    uint64_t bytes = ROUND_UP(size, GRAIN), waste = bytes + LEAST_WASTE;
    return use != HEAP_MALLOC ? 0 : bytes + (waste < MOST_WASTE ? waste : MOST_WASTE);
}

static HeapSlot *take_slot(SimHeap *heap, uint64_t bytes) {
    uint8_t size_class = (uint8_t)(64 - __builtin_clzll((bytes > GRAIN ? bytes : GRAIN) - 1));
    HeapSlot *slot = heap->spare[size_class];
    if (slot) {
        heap->spare[size_class] = slot->next_spare;
        memset(slot->host, 0, bytes);
        return slot;
    }
    uint32_t index = heap->slot_count;
    uint8_t *host = index < HEAP_CHUNKS * CHUNK_SLOTS ? calloc(1, (size_t)1 << size_class) : NULL;
    if (!host)
        return NULL;
    if (index % CHUNK_SLOTS == 0)
        heap->chunks[index / CHUNK_SLOTS] = must(calloc(CHUNK_SLOTS, sizeof *slot));
    slot = slot_at(heap, index);
    *slot = (HeapSlot){.host = host, .index = index, .size_class = size_class};
    heap->slot_count++;
    return slot;
}

bool heap_allocate(SimHeap *heap, HeapRequest request, HeapBlock *block) {
    *block = (HeapBlock){0};
    if (request.size > LARGEST_BLOCK - request.hidden)
        return false;
    uint64_t cost = charge(request.use, request.size);
    pthread_mutex_lock(&heap->lock);
    heap->has_served |= request.use == HEAP_MALLOC;
    HeapSlot *slot =
        !cost || heap->used + cost <= request.limit ? take_slot(heap, request.size + request.hidden) : NULL;
    if (slot) {
        heap->used += cost;
        *block = (HeapBlock){next_address(slot), request.size, slot->host, request.use};
        slot->size = request.size;
        slot->use = request.use;
        slot->address = block->address;
    }
    pthread_mutex_unlock(&heap->lock);
    return slot;
}

bool heap_release(SimHeap *heap, uint64_t address, HeapUse use) {
    pthread_mutex_lock(&heap->lock);
    HeapSlot *slot = slot_of(heap, address);
    bool live = slot && slot->address == address && slot->use == use;
    if (live) {
        slot->address = 0;
        heap->used -= charge(use, slot->size);
        slot->next_spare = heap->spare[slot->size_class];
        heap->spare[slot->size_class] = slot;
    }
    pthread_mutex_unlock(&heap->lock);
    return live;
}

HeapState heap_find(const SimHeap *heap, uint64_t address, HeapBlock *block) {
    *block = (HeapBlock){0};
    const HeapSlot *slot = slot_of(heap, address);
    if (!slot)
        return HEAP_UNKNOWN;
    uint64_t start = slot->address;
    if (start >> SLOT_SHIFT != address >> SLOT_SHIFT)
        return HEAP_FREED;
    *block = (HeapBlock){start, slot->size, slot->host, slot->use};
    return HEAP_LIVE;
}
