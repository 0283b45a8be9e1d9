// The calls that allocate memory of each kind, free it, and tell of it.
#include "cudart/runtime.h"
#include "exec/sites.h"

#include <stdio.h>

enum { PITCH_UNIT = 512, HOST_ALLOC_FLAGS = 7, REGISTER_FLAGS = 15, ATTACH_GLOBAL = 1, ATTACH_HOST = 2 };

bool region_holding(const void *pointer, SimRegion *region) {
    return memory_nearest(&runtime.sim.memory, (uintptr_t)pointer, region) &&
           range_holds(region->address, region->size, (uintptr_t)pointer, 1);
}

// A program may try how much it can get, but not with a negative number.
static Status refuse_size(uint64_t size) {
    const SimMemory *memory = &runtime.sim.memory;
    bool negative = size > INT64_MAX;
    json_t *reason =
        negative ? json_sprintf("its size is the negative number %lld. An int has overflowed: compute sizes as size_t",
                                (long long)size)
                 : json_sprintf("it asks for %s, and %s, so the pointer is not set. Check the size, and free what is "
                                "no longer needed",
                                label_bytes((double)size).text,
                                size > memory->capacity - memory->used
                                    ? "the device has less left"
                                    : "this computer cannot give the simulator that much");
    return refuse_with(MEMORY_ALLOCATION, json_pack("{so sb}", "reason", reason, "certain", negative));
}

static Status allocate(void **pointer, SimRegion region) {
    ENTER();
    if (!pointer)
        return refuse(INVALID_VALUE, "its first argument is null. Pass the address of the pointer, as in &data");
    snprintf(region.name, sizeof region.name, SITE_NAME "%d", caller_site_for(pointer));
    region.shared_with_host = region.origin != FROM_MALLOC;
    region.starts_unwritten = region.origin == FROM_MALLOC && runtime.analyses;
    region.pinned = region.origin == FROM_HOST_ALLOC || region.origin == FROM_REGISTER;
    if (region.size && !memory_allocate(&runtime.sim.memory, &region, &(Error){0}))
        return refuse_size(region.size);
    *pointer = as_pointer(region.address);
    usage_note_memory();
    return SUCCESS;
}

Status cudaMalloc(void **pointer, size_t size) {
    return allocate(pointer, (SimRegion){.size = size, .origin = FROM_MALLOC});
}

Status cudaMallocAsync(void **pointer, size_t size, void *stream) {
    return stream_of(stream) ? cudaMalloc(pointer, size) : refuse_stream(stream);
}

Status cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    size_t size = 0;
    if (!pitch)
        return refuse_plainly(INVALID_VALUE);
    *pitch = ROUND_UP(width, PITCH_UNIT);
    return *pitch < width || __builtin_mul_overflow(*pitch, height, &size)
               ? refuse_plainly(MEMORY_ALLOCATION)
               : allocate(pointer, (SimRegion){.size = size, .origin = FROM_MALLOC, .pitched = true});
}

Status cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    if (flags != ATTACH_GLOBAL && flags != ATTACH_HOST)
        return refuse_plainly(INVALID_VALUE);
    return allocate(pointer, (SimRegion){.size = size, .origin = FROM_MANAGED});
}

Status cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    return flags & ~HOST_ALLOC_FLAGS ? refuse_plainly(INVALID_VALUE)
                                     : allocate(pointer, (SimRegion){.size = size, .origin = FROM_HOST_ALLOC});
}

Status cudaMallocHost(void **pointer, size_t size) {
    return cudaHostAlloc(pointer, size, 0);
}

Status cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    ENTER();
    SimRegion region;
    if (!pointer || !size || flags & ~REGISTER_FLAGS)
        return refuse_plainly(INVALID_VALUE);
    if (region_holding(pointer, &region) || region_holding((char *)pointer + size - 1, &region))
        return refuse_plainly(region.origin == FROM_REGISTER ? ALREADY_REGISTERED : INVALID_VALUE);
    return allocate(&pointer, (SimRegion){.size = size, .host = pointer, .borrowed = true, .origin = FROM_REGISTER});
}

static Status refuse_release(const void *pointer, Status status) {
    static const char *const cures[] = {[FROM_MODULE] = "A __device__ variable is never freed",
                                        [FROM_MALLOC] = "Free it with cudaFree",
                                        [FROM_MANAGED] = "Free it with cudaFree",
                                        [FROM_HOST_ALLOC] = "Free it with cudaFreeHost",
                                        [FROM_REGISTER] = "Give it to cudaHostUnregister, and then to free"};
    SimRegion region;
    PointerWords words = pointer_words(pointer);
    bool held = region_holding(pointer, &region);
    return refuse(
        status, "it is given %s. %s", words.text,
        words.freed                                    ? "Free it only once, and set the pointer to NULL then"
        : held && region.address == (uintptr_t)pointer ? cures[region.origin]
        : held || pointer_is_devices(pointer)
            ? "Keep the pointer that the allocation gave, and pass that"
            : "What came from malloc goes to free, and from new to delete. Pass CUDA's own pointers without &");
}

// Like NVIDIA's, this waits for all work, some of which may be using the memory.
static Status release(void *pointer, Origin origin, Origin other_origin, Status refusal) {
    ENTER();
    SimRegion region;
    if (!pointer)
        return SUCCESS;
    if (!region_holding(pointer, &region) || region.address != (uintptr_t)pointer ||
        (region.origin != (int)origin && region.origin != (int)other_origin))
        return refuse_release(pointer, refusal);
    pointer_note_freed(&region, caller_site());
    Status status = queue_drain();
    memory_release(&runtime.sim.memory, region.address);
    return answer(status);
}

Status cudaFree(void *pointer) {
    return release(pointer, FROM_MALLOC, FROM_MANAGED, INVALID_VALUE);
}

Status cudaFreeHost(void *pointer) {
    return release(pointer, FROM_HOST_ALLOC, FROM_HOST_ALLOC, INVALID_VALUE);
}

Status cudaHostUnregister(void *pointer) {
    return pointer ? release(pointer, FROM_REGISTER, FROM_REGISTER, NOT_REGISTERED) : refuse_plainly(INVALID_VALUE);
}

static void free_in_order(Work *work, Stream *stream) {
    (void)stream;
    memory_release(&runtime.sim.memory, *(uint64_t *)work->details);
}

Status cudaFreeAsync(void *pointer, void *handle) {
    ENTER_STREAM(stream, handle);
    SimRegion region;
    if (!pointer)
        return SUCCESS;
    if (!region_holding(pointer, &region) || region.address != (uintptr_t)pointer || region.origin != FROM_MALLOC)
        return refuse_release(pointer, INVALID_VALUE);
    pointer_note_freed(&region, caller_site());
    Work *work = work_new(free_in_order, sizeof region.address);
    *(uint64_t *)work->details = region.address;
    stream_add(stream, work, NULL);
    return SUCCESS;
}

void memory_reset(void) {
    SimMemory *memory = &runtime.sim.memory;
    int site = caller_site();
    for (size_t i = memory->count; i > 0; i--) {
        if (memory->regions[i - 1].origin == FROM_MODULE)
            continue;
        pointer_note_freed(&memory->regions[i - 1], site);
        memory_release(memory, memory->regions[i - 1].address);
    }
}

Status cudaHostGetDevicePointer(void **device, void *host, unsigned flags) {
    ENTER();
    SimRegion region;
    if (!region_holding(host, &region) || !region.shared_with_host)
        return refuse(INVALID_VALUE,
                      "it is given %s, and only pinned memory can be mapped. Allocate it with cudaHostAlloc, or pin it "
                      "with cudaHostRegister",
                      pointer_words(host).text);
    return flags ? refuse(INVALID_VALUE, "its flags must be 0") : GIVE(device, host);
}

Status cudaMemGetInfo(size_t *available, size_t *total) {
    ENTER();
    if (available)
        *available = runtime.sim.memory.capacity - runtime.sim.memory.used;
    if (total)
        *total = runtime.sim.memory.capacity;
    return SUCCESS;
}

int cudalab_pointer(const void *pointer, SimulatedPointer *kind) {
    ENTER();
    SimRegion region;
    *kind = !region_holding(pointer, &region)                                    ? POINTER_UNREGISTERED
            : !region.shared_with_host                                           ? POINTER_DEVICE
            : region.origin == FROM_HOST_ALLOC || region.origin == FROM_REGISTER ? POINTER_HOST
                                                                                 : POINTER_MANAGED;
    return SUCCESS;
}
