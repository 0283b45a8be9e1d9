// Allocating memory of each kind, memory pools, and what a pointer belongs to.
#include "cuda/driver.h"

enum { MEMORY_HOST = 1, MEMORY_DEVICE };

// CUpointer_attribute
enum {
    OF_CONTEXT = 1,
    OF_MEMORY_TYPE,
    OF_DEVICE_POINTER,
    OF_HOST_POINTER,
    OF_SYNC_MEMOPS = 6,
    OF_BUFFER_ID,
    OF_IS_MANAGED,
    OF_DEVICE_ORDINAL,
    OF_IS_IPC_CAPABLE,
    OF_RANGE_START,
    OF_RANGE_SIZE,
    OF_IS_MAPPED
};

Status cudaMalloc(void **pointer, size_t size);
Status cudaMallocManaged(void **pointer, size_t size, unsigned flags);
Status cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height);

// The Runtime API gives a null pointer for that.
static Status refuse_empty(void) {
    return refuse(INVALID_VALUE, M_("its size is 0. Allocate nothing for an empty array"));
}

static Status allocate_rows(void **pointer, size_t *pitch, size_t width, size_t height, unsigned element_size) {
    if (element_size != 4 && element_size != 8 && element_size != 16)
        return refuse(INVALID_VALUE, M_("its element size must be 4, 8 or 16"));
    return width && height ? cudaMallocPitch(pointer, pitch, width, height) : refuse_empty();
}

// `region` is empty for memory that is not CUDA's, and then all is 0.
static Status give_attribute(void *value, int attribute, const SimRegion *region, uint64_t pointer) {
    bool is_known = region->size;
    switch (attribute) {
    case OF_CONTEXT: return GIVE((void **)value, is_known ? driver_some_context() : NULL);
    case OF_MEMORY_TYPE: return GIVE((int *)value, !is_known ? 0 : region->pinned ? MEMORY_HOST : MEMORY_DEVICE);
    case OF_DEVICE_POINTER: return GIVE((uint64_t *)value, is_known ? pointer : 0);
    case OF_HOST_POINTER: return GIVE((uint64_t *)value, region->shared_with_host ? pointer : 0);
    case OF_BUFFER_ID:
    case OF_RANGE_START: return GIVE((uint64_t *)value, region->address);
    case OF_RANGE_SIZE: return GIVE((uint64_t *)value, region->size);
    case OF_IS_MANAGED: return GIVE((int *)value, region->shared_with_host && !region->pinned);
    case OF_IS_MAPPED: return GIVE((int *)value, is_known);
    case OF_SYNC_MEMOPS:
    case OF_IS_IPC_CAPABLE: return GIVE((int *)value, 0);
    case OF_DEVICE_ORDINAL: return GIVE((int *)value, is_known ? 0 : -2);
    default: context_lacks(shim_context(), M_("this attribute of a pointer"));
    }
}

// Programs ask in order to learn whether the memory is CUDA's, so "no" is no mistake of theirs.
static Status give_one(void *value, int attribute, uint64_t pointer) {
    SimRegion region;
    if (!region_holding(shim_context(), as_pointer(pointer), &region) ||
        (attribute == OF_HOST_POINTER && !region.shared_with_host))
        return INVALID_VALUE;
    return give_attribute(value, attribute, &region, pointer);
}

static Status give_several(unsigned count, const int *attributes, void **values, uint64_t pointer) {
    SimRegion region;
    if (!attributes || !values)
        return refuse_plainly(INVALID_VALUE);
    if (!region_holding(shim_context(), as_pointer(pointer), &region))
        region = (SimRegion){0};
    for (unsigned i = 0; i < count; i++)
        REQUIRE(give_attribute(values[i], attributes[i], &region, pointer));
    return SUCCESS;
}

static Status give_range(uint64_t *start, size_t *size, uint64_t pointer) {
    SimRegion region;
    if (!region_holding(shim_context(), as_pointer(pointer), &region))
        return NOT_FOUND;
    if (start)
        *start = region.address;
    if (size)
        *size = region.size;
    return SUCCESS;
}

// clang-format off
DRIVER_CALL(cuMemAlloc_v2, NEEDS_CONTEXT, (void **pointer, size_t size), size ? cudaMalloc(pointer, size) : refuse_empty())
DRIVER_CALL(cuMemAllocManaged, NEEDS_CONTEXT, (void **pointer, size_t size, unsigned flags),
            size ? cudaMallocManaged(pointer, size, flags) : refuse_empty())
DRIVER_CALL(cuMemAllocPitch_v2, NEEDS_CONTEXT, (void **pointer, size_t *pitch, size_t width, size_t height, unsigned element),
            allocate_rows(pointer, pitch, width, height, element))
SAME_CALL(cuMemFree_v2, cudaFree, NEEDS_INIT, (void *pointer), pointer)
SAME_CALL(cuMemAllocHost_v2, cudaMallocHost, NEEDS_CONTEXT, (void **pointer, size_t size), pointer, size)
SAME_CALL(cuMemHostAlloc, cudaHostAlloc, NEEDS_CONTEXT, (void **pointer, size_t size, unsigned flags), pointer, size, flags)
SAME_CALL(cuMemFreeHost, cudaFreeHost, NEEDS_INIT, (void *pointer), pointer)
SAME_CALL(cuMemHostRegister_v2, cudaHostRegister, NEEDS_CONTEXT, (void *pointer, size_t size, unsigned flags),
          pointer, size, flags)
SAME_CALL(cuMemHostUnregister, cudaHostUnregister, NEEDS_INIT, (void *pointer), pointer)
SAME_CALL(cuMemHostGetFlags, cudaHostGetFlags, NEEDS_CONTEXT, (unsigned *flags, void *host), flags, host)
SAME_CALL(cuMemHostGetDevicePointer_v2, cudaHostGetDevicePointer, NEEDS_CONTEXT,
          (void **device, void *host, unsigned flags), device, host, flags)
SAME_CALL(cuMemGetInfo_v2, cudaMemGetInfo, NEEDS_CONTEXT, (size_t *available, size_t *total), available, total)
DRIVER_CALL(cuMemGetAddressRange_v2, NEEDS_CONTEXT, (uint64_t *start, size_t *size, DevicePointer pointer),
            give_range(start, size, pointer))
DRIVER_CALL(cuPointerGetAttribute, NEEDS_INIT, (void *value, int attribute, DevicePointer pointer),
            give_one(value, attribute, pointer))
DRIVER_CALL(cuPointerGetAttributes, NEEDS_INIT, (unsigned count, const int *attributes, void **values, DevicePointer pointer),
            give_several(count, attributes, values, pointer))

// The arguments after the pointer are not needed.
DRIVER_CALL(cuMemAdvise, NEEDS_CONTEXT, (void *pointer), cudalab_take_advice(pointer))
DRIVER_CALL(cuMemAdvise_v2, NEEDS_CONTEXT, (void *pointer), cudalab_take_advice(pointer))
DRIVER_CALL(cuMemPrefetchAsync, NEEDS_CONTEXT, (void *pointer), cudalab_take_advice(pointer))
DRIVER_CALL(cuMemPrefetchAsync_v2, NEEDS_CONTEXT, (void *pointer), cudalab_take_advice(pointer))

SAME_CALL(cuMemAllocAsync, cudaMallocAsync, NEEDS_CONTEXT, (void **pointer, size_t size, void *stream), pointer, size, stream)
SAME_CALL(cuMemAllocFromPoolAsync, cudaMallocFromPoolAsync, NEEDS_CONTEXT,
          (void **pointer, size_t size, MemoryPool *pool, void *stream), pointer, size, pool, stream)
SAME_CALL(cuMemFreeAsync, cudaFreeAsync, NEEDS_CONTEXT, (void *pointer, void *stream), pointer, stream)
SAME_CALL(cuDeviceGetDefaultMemPool, cudaDeviceGetDefaultMemPool, NEEDS_INIT, (MemoryPool **pool, int device), pool, device)
SAME_CALL(cuDeviceGetMemPool, cudaDeviceGetMemPool, NEEDS_INIT, (MemoryPool **pool, int device), pool, device)
SAME_CALL(cuDeviceSetMemPool, cudaDeviceSetMemPool, NEEDS_INIT, (int device, MemoryPool *pool), device, pool)
SAME_CALL(cuMemPoolCreate, cudaMemPoolCreate, NEEDS_INIT, (MemoryPool **pool, const PoolProperties *properties),
          pool, properties)
SAME_CALL(cuMemPoolDestroy, cudaMemPoolDestroy, NEEDS_INIT, (MemoryPool *pool), pool)
SAME_CALL(cuMemPoolGetAttribute, cudaMemPoolGetAttribute, NEEDS_INIT, (MemoryPool *pool, int attribute, void *value),
          pool, attribute, value)
SAME_CALL(cuMemPoolSetAttribute, cudaMemPoolSetAttribute, NEEDS_INIT, (MemoryPool *pool, int attribute, const void *value),
          pool, attribute, value)
SAME_CALL(cuMemPoolTrimTo, cudaMemPoolTrimTo, NEEDS_INIT, (MemoryPool *pool, size_t kept), pool, kept)
// clang-format on
