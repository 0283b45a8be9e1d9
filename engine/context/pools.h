// Memory that is allocated in stream order: from a pool, or by a graph.
//
// Each allocation is an ordinary one with an address of its own, so that a use after its end is found. A pool only
// keeps the accounts. A graph's allocation has the same address in every launch, and stays there while a node names it.
#pragma once
#include "context/queue.h"

// The numbers are those of cudaMemPoolAttr. The first three are ints.
enum {
    POOL_FOLLOWS_EVENTS = 1,
    POOL_IS_OPPORTUNISTIC,
    POOL_ADDS_DEPENDENCIES,
    POOL_THRESHOLD,
    POOL_RESERVED,
    POOL_MOST_RESERVED,
    POOL_USED,
    POOL_MOST_USED,
    POOL_ATTRIBUTE_END
};

typedef struct MemoryPool {
    uint64_t attributes[POOL_ATTRIBUTE_END];
    uint64_t limit; // 0 if there is none
    bool on_host, destroyed;
    struct MemoryPool *next;
} MemoryPool;

typedef struct {
    pthread_mutex_t lock;
    MemoryPool *first, *current; // the last of the list is `standard`
    MemoryPool standard, for_graphs;
    struct PoolBlock *blocks;
} MemoryPools;

void pools_open(Context *context);
void pools_close(Context *context); // the memory itself is freed with all other

// A pool is its own handle. Those that are passed to the rest have been checked.
Status pool_check(Context *context, const MemoryPool *handle);
MemoryPool *pool_new(Context *context, uint64_t limit, bool on_host);
Status pool_destroy(Context *context, MemoryPool *pool);
Status pool_get(Context *context, const MemoryPool *pool, int attribute, void *value);
Status pool_set(Context *context, MemoryPool *pool, int attribute, const void *value);
void pool_trim(Context *context, MemoryPool *pool, uint64_t kept);

Status stream_allocate(Stream *stream, MemoryPool *pool, void **pointer, size_t size);
void pools_note_wait(Context *context); // now they give back what is beyond their thresholds

// The program frees this. `stays` if it is a graph's.
Status pools_note_free(Context *context, const void *pointer, bool *stays);

// For the nodes of graphs. The first two count a node that names the memory.
Status pools_reserve(Context *context, void **pointer, size_t size);
Status pools_name_in_node(Context *context, const void *pointer);
void pools_count_node(Context *context, const void *pointer, int change);
bool pools_is_allocated(Context *context, const void *pointer);
Status pools_run_node(Stream *stream, const void *pointer, bool allocates, int site, uint64_t since); // as overlaps.h
