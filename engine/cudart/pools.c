// Allocation in stream order, memory pools, and the accounts of graphs' memory.
#include "cudart/runtime.h"

enum { ACCESS_NONE = 0, ACCESS_ALL = 3 };

typedef struct {
    Location location;
    int flags;
} AccessDescription;

Status cudaMallocFromPoolAsync(void **pointer, size_t size, MemoryPool *pool, void *handle) {
    ENTER_STREAM(stream, handle);
    REQUIRE(CALL(pool_check, pool));
    note_asked(size);
    return answer(stream_allocate(stream, pool, pointer, size));
}

Status cudaMallocAsync(void **pointer, size_t size, void *handle) {
    return cudaMallocFromPoolAsync(pointer, size, shim_context()->pools.current, handle);
}

Status cudaFreeAsync(void *pointer, void *handle) {
    ENTER_STREAM(stream, handle);
    return answer(stream_free(stream, pointer));
}

Status cudaDeviceGetDefaultMemPool(MemoryPool **pool, int device) {
    ENTER_DEVICE(device);
    return GIVE(pool, &shim_context()->pools.standard);
}

Status cudaDeviceGetMemPool(MemoryPool **pool, int device) {
    ENTER_DEVICE(device);
    return GIVE(pool, shim_context()->pools.current);
}

Status cudaDeviceSetMemPool(int device, MemoryPool *pool) {
    ENTER_DEVICE(device);
    REQUIRE(CALL(pool_check, pool));
    if (pool->on_host)
        return refuse_plainly(INVALID_VALUE);
    shim_context()->pools.current = pool;
    return SUCCESS;
}

Status check_pool_properties(const PoolProperties *properties) {
    if (properties && properties->type == ALLOCATION_MANAGED)
        context_lacks(shim_context(), M_("pools of managed memory"));
    if (properties && properties->type == ALLOCATION_PINNED && properties->location.type >= LOCATION_DEVICE &&
        properties->location.type <= LOCATION_NUMA_NODE && !properties->location.id)
        return SUCCESS;
    return refuse(INVALID_VALUE, M_("its properties are not valid. Set allocType to cudaMemAllocationTypePinned, "
                                    "location.type to cudaMemLocationTypeDevice, and location.id to 0"));
}

Status cudaMemPoolCreate(MemoryPool **pool, const PoolProperties *properties) {
    ENTER();
    REQUIRE(check_pool_properties(properties));
    return GIVE(pool, pool_new(shim_context(), properties->limit, properties->location.type != LOCATION_DEVICE));
}

Status cudaMemPoolDestroy(MemoryPool *pool) {
    REQUIRE(CALL(pool_check, pool));
    return CALL(pool_destroy, pool);
}

Status cudaMemPoolGetAttribute(MemoryPool *pool, int attribute, void *value) {
    REQUIRE(CALL(pool_check, pool));
    return CALL(pool_get, pool, attribute, value);
}

Status cudaMemPoolSetAttribute(MemoryPool *pool, int attribute, const void *value) {
    REQUIRE(CALL(pool_check, pool));
    return CALL(pool_set, pool, attribute, value);
}

Status cudaMemPoolTrimTo(MemoryPool *pool, size_t kept) {
    REQUIRE(CALL(pool_check, pool));
    pool_trim(shim_context(), pool, kept);
    return SUCCESS;
}

// The one device can always reach a pool.
Status cudaMemPoolSetAccess(MemoryPool *pool, const AccessDescription *list, size_t count) {
    REQUIRE(CALL(pool_check, pool));
    for (size_t i = 0; i < count; i++) {
        if (!list || list[i].location.type != LOCATION_DEVICE)
            return refuse_plainly(INVALID_VALUE);
        ENTER_DEVICE(list[i].location.id || list[i].flags != ACCESS_ALL);
    }
    return SUCCESS;
}

Status cudaMemPoolGetAccess(int *flags, MemoryPool *pool, const Location *location) {
    REQUIRE(CALL(pool_check, pool));
    if (!location || location->id)
        return refuse_plainly(INVALID_VALUE);
    return GIVE(flags, location->type == LOCATION_DEVICE || pool->on_host ? ACCESS_ALL : ACCESS_NONE);
}

// Used and reserved, each now and at most. What a graph has used counts as used until it is trimmed.
static int pool_attribute_of(int graph_attribute) {
    return graph_attribute < 0 || graph_attribute > 3 ? 0 : graph_attribute % 2 ? POOL_MOST_RESERVED : POOL_RESERVED;
}

Status cudaDeviceGetGraphMemAttribute(int device, int attribute, void *value) {
    ENTER_DEVICE(device);
    return CALL(pool_get, &shim_context()->pools.for_graphs, pool_attribute_of(attribute), value);
}

Status cudaDeviceSetGraphMemAttribute(int device, int attribute, const void *value) {
    ENTER_DEVICE(device);
    return CALL(pool_set, &shim_context()->pools.for_graphs, pool_attribute_of(attribute), value);
}

Status cudaDeviceGraphMemTrim(int device) {
    ENTER_DEVICE(device);
    pool_trim(shim_context(), &shim_context()->pools.for_graphs, 0);
    return SUCCESS;
}
