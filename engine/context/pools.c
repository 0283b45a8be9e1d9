#include "context/context.h"

#include <stdlib.h>

enum { RESERVED_UNIT = 32 << 20 };

typedef struct PoolBlock {
    const void *pointer;
    uint64_t size;
    MemoryPool *pool;
    bool is_allocated; // as of the last call that the host has made
    int node_count;
    struct PoolBlock *next;
} PoolBlock;

static const MemoryPool new_pool = {
    .attributes = {[POOL_FOLLOWS_EVENTS] = 1, [POOL_IS_OPPORTUNISTIC] = 1, [POOL_ADDS_DEPENDENCIES] = 1}};

void pools_open(Context *context) {
    MemoryPools *pools = &context->pools;
    pools->standard = pools->for_graphs = new_pool;
    pools->first = pools->current = &pools->standard;
}

void pools_close(Context *context) {
    MemoryPools *pools = &context->pools;
    for (PoolBlock *block = NULL; (block = pools->blocks); free(block))
        pools->blocks = block->next;
    for (MemoryPool *pool = NULL; (pool = pools->first) != &pools->standard; free(pool))
        pools->first = pool->next;
}

Status pool_check(Context *context, const MemoryPool *handle) {
    pthread_mutex_lock(&context->pools.lock);
    const MemoryPool *pool = context->pools.first;
    while (pool && pool != handle)
        pool = pool->next;
    bool known = pool && !pool->destroyed;
    pthread_mutex_unlock(&context->pools.lock);
    return known ? SUCCESS
                 : context_refuse(context, INVALID_VALUE, M_("its memory pool was never created, or is destroyed"));
}

MemoryPool *pool_new(Context *context, uint64_t limit, bool on_host) {
    MemoryPool *pool = must(malloc(sizeof *pool));
    *pool = new_pool;
    pool->limit = limit;
    pool->on_host = on_host;
    pthread_mutex_lock(&context->pools.lock);
    pool->next = context->pools.first;
    context->pools.first = pool;
    pthread_mutex_unlock(&context->pools.lock);
    return pool;
}

// Its allocations outlive it, so it stays in the list.
Status pool_destroy(Context *context, MemoryPool *pool) {
    MemoryPools *pools = &context->pools;
    if (pool == &pools->standard)
        return context_refuse(context, INVALID_VALUE, M_("the device's default pool cannot be destroyed"));
    pthread_mutex_lock(&pools->lock);
    pool->destroyed = true;
    if (pools->current == pool)
        pools->current = &pools->standard;
    pthread_mutex_unlock(&pools->lock);
    return SUCCESS;
}

Status pool_get(Context *context, const MemoryPool *pool, int attribute, void *value) {
    if (!value || attribute < POOL_FOLLOWS_EVENTS || attribute >= POOL_ATTRIBUTE_END)
        return context_refuse_plainly(context, INVALID_VALUE);
    pthread_mutex_lock(&context->pools.lock);
    if (attribute < POOL_THRESHOLD)
        *(int *)value = (int)pool->attributes[attribute];
    else
        *(uint64_t *)value = pool->attributes[attribute];
    pthread_mutex_unlock(&context->pools.lock);
    return SUCCESS;
}

Status pool_set(Context *context, MemoryPool *pool, int attribute, const void *value) {
    bool is_peak = attribute == POOL_MOST_RESERVED || attribute == POOL_MOST_USED;
    if (!value || attribute < POOL_FOLLOWS_EVENTS || (attribute > POOL_THRESHOLD && !is_peak))
        return context_refuse_plainly(context, INVALID_VALUE);
    uint64_t number = attribute < POOL_THRESHOLD ? *(const int *)value != 0 : *(const uint64_t *)value;
    if (is_peak && number)
        return context_refuse(context, INVALID_VALUE, M_("a high-water mark can only be set to 0"));
    pthread_mutex_lock(&context->pools.lock);
    pool->attributes[attribute] = is_peak ? pool->attributes[attribute - 1] : number;
    pthread_mutex_unlock(&context->pools.lock);
    return SUCCESS;
}

// From here on, static functions are called with the lock held.
static void trim(MemoryPool *pool, uint64_t kept) {
    uint64_t *counts = pool->attributes;
    kept = kept > counts[POOL_USED] ? kept : counts[POOL_USED];
    if (kept < counts[POOL_RESERVED])
        counts[POOL_RESERVED] = ROUND_UP(kept, RESERVED_UNIT);
}

void pool_trim(Context *context, MemoryPool *pool, uint64_t kept) {
    pthread_mutex_lock(&context->pools.lock);
    trim(pool, kept);
    pthread_mutex_unlock(&context->pools.lock);
}

static void raise_to(uint64_t *count, uint64_t least) {
    *count = *count > least ? *count : least;
}

static void set_allocated(PoolBlock *block, bool is_allocated) {
    uint64_t *counts = block->pool->attributes;
    if (block->is_allocated != is_allocated)
        counts[POOL_USED] += is_allocated ? block->size : -block->size;
    block->is_allocated = is_allocated;
    raise_to(&counts[POOL_MOST_USED], counts[POOL_USED]);
    raise_to(&counts[POOL_RESERVED], ROUND_UP(counts[POOL_USED], RESERVED_UNIT));
    raise_to(&counts[POOL_MOST_RESERVED], counts[POOL_RESERVED]);
}

// It points to NULL if there is no such block.
static PoolBlock **link_of(Context *context, const void *pointer) {
    PoolBlock **link = &context->pools.blocks;
    while (*link && (*link)->pointer != pointer)
        link = &(*link)->next;
    return link;
}

static void forget(PoolBlock **link) {
    PoolBlock *block = *link;
    *link = block->next;
    free(block);
}

static Status add_block(Context *context, MemoryPool *pool, void **pointer, size_t size) {
    bool for_graph = pool == &context->pools.for_graphs;
    if (pool->limit && size > ROUND_UP(pool->limit, RESERVED_UNIT) - pool->attributes[POOL_USED])
        return context_refuse(context, MEMORY_ALLOCATION, M_("it asks for %s, and its pool has less left"),
                              label_bytes((double)size).text);
    Status status = context_allocate_at_once(context, pointer, size, pool->on_host ? FROM_HOST_ALLOC : FROM_MALLOC);
    if (status || !size)
        return status;
    PoolBlock *block = must(malloc(sizeof *block));
    *block = (PoolBlock){*pointer, size, pool, false, for_graph, context->pools.blocks};
    context->pools.blocks = block;
    set_allocated(block, !for_graph);
    return SUCCESS;
}

Status pools_reserve(Context *context, void **pointer, size_t size) {
    pthread_mutex_lock(&context->pools.lock);
    Status status = add_block(context, &context->pools.for_graphs, pointer, size);
    pthread_mutex_unlock(&context->pools.lock);
    return status;
}

Status stream_allocate(Stream *stream, MemoryPool *pool, void **pointer, size_t size) {
    Context *context = stream->context;
    bool captured = stream->capture;
    pthread_mutex_lock(&context->pools.lock);
    Status status = add_block(context, captured ? &context->pools.for_graphs : pool, pointer, size);
    pthread_mutex_unlock(&context->pools.lock);
    if (status || !size)
        return status;
    int site = context_call_site(context, NULL);
    if (captured)
        capture_add(stream, (NodeAction){.type = NODE_ALLOCATE, .memory = *pointer, .site = site});
    else
        overlaps_allocate(stream, *pointer, site, 0);
    return SUCCESS;
}

// A graph's memory goes once no node names it, and no work can be using it.
void pools_note_wait(Context *context) {
    MemoryPools *pools = &context->pools;
    pthread_mutex_lock(&pools->lock);
    for (MemoryPool *pool = pools->first; pool; pool = pool->next)
        trim(pool, pool->attributes[POOL_THRESHOLD]);
    for (PoolBlock **link = &pools->blocks; *link;) {
        if ((*link)->is_allocated || (*link)->node_count || !queue_is_empty(context)) {
            link = &(*link)->next;
            continue;
        }
        overlaps_forget_free(context, (*link)->pointer);
        memory_release(&context->sim.memory, (uintptr_t)(*link)->pointer);
        forget(link);
    }
    pthread_mutex_unlock(&pools->lock);
}

static Status refuse_unallocated(Context *context, const void *pointer) {
    return context_refuse(context, INVALID_VALUE,
                          M_("it frees %s, which is a graph's and is not allocated now. Free it once after each launch "
                             "of that graph"),
                          pointer_words(context, pointer).text);
}

Status pools_note_free(Context *context, const void *pointer, bool *stays) {
    pthread_mutex_lock(&context->pools.lock);
    PoolBlock **link = link_of(context, pointer), *block = *link;
    bool is_wrong = block && !block->is_allocated;
    *stays = block && block->pool == &context->pools.for_graphs;
    if (block)
        set_allocated(block, false);
    if (block && !*stays)
        forget(link);
    pthread_mutex_unlock(&context->pools.lock);
    return is_wrong ? refuse_unallocated(context, pointer) : SUCCESS;
}

Status pools_name_in_node(Context *context, const void *pointer) {
    pthread_mutex_lock(&context->pools.lock);
    PoolBlock *block = *link_of(context, pointer);
    bool is_graphs = block && block->pool == &context->pools.for_graphs;
    if (is_graphs)
        block->node_count++;
    pthread_mutex_unlock(&context->pools.lock);
    return is_graphs ? SUCCESS
                     : context_refuse(context, INVALID_VALUE,
                                      M_("it is given %s, and a graph can free only what a graph has allocated"),
                                      pointer_words(context, pointer).text);
}

void pools_count_node(Context *context, const void *pointer, int change) {
    pthread_mutex_lock(&context->pools.lock);
    PoolBlock *block = *link_of(context, pointer);
    if (block)
        block->node_count += change;
    pthread_mutex_unlock(&context->pools.lock);
}

bool pools_is_allocated(Context *context, const void *pointer) {
    pthread_mutex_lock(&context->pools.lock);
    const PoolBlock *block = *link_of(context, pointer);
    bool is_allocated = block && block->is_allocated;
    pthread_mutex_unlock(&context->pools.lock);
    return is_allocated;
}

Status pools_run_node(Stream *stream, const void *pointer, bool allocates, int site, uint64_t since) {
    Context *context = stream->context;
    pthread_mutex_lock(&context->pools.lock);
    PoolBlock *block = *link_of(context, pointer);
    bool is_wrong = block && !allocates && !block->is_allocated;
    if (block)
        set_allocated(block, allocates);
    pthread_mutex_unlock(&context->pools.lock);
    if (block && allocates)
        overlaps_allocate(stream, pointer, site, since);
    else if (block && !is_wrong)
        overlaps_free_for_graph(stream, pointer, site, true);
    return is_wrong ? refuse_unallocated(context, pointer) : SUCCESS;
}
