// The calls that allocate memory of each kind, free it, and tell of it.
#include "cudart/runtime.h"

void note_asked(size_t size) {
    static _Atomic size_t last;
    if (shim_context()->options.graded && atomic_exchange(&last, size) != size)
        shim_record("asked", json_integer(size > INT64_MAX ? INT64_MAX : (json_int_t)size));
}

Status cudaMalloc(void **pointer, size_t size) {
    note_asked(size);
    return CALL(context_allocate, pointer, size, FROM_MALLOC, 0);
}

Status cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    note_asked(width * height);
    return CALL(context_allocate_rows, pointer, pitch, width, height);
}

Status cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    note_asked(size);
    return CALL(context_allocate, pointer, size, FROM_MANAGED, flags);
}

Status cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    return CALL(context_allocate, pointer, size, FROM_HOST_ALLOC, flags);
}

Status cudaMallocHost(void **pointer, size_t size) {
    return cudaHostAlloc(pointer, size, 0);
}

Status cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    return CALL(context_register, pointer, size, flags);
}

Status cudaFree(void *pointer) {
    return CALL(context_free, pointer, FROM_MALLOC);
}

Status cudaFreeHost(void *pointer) {
    return CALL(context_free, pointer, FROM_HOST_ALLOC);
}

Status cudaHostUnregister(void *pointer) {
    return CALL(context_free, pointer, FROM_REGISTER);
}

// All pinned memory is mapped.
Status cudaHostGetFlags(unsigned *flags, void *host) {
    enum { MAPPED = 2 };
    ENTER();
    SimRegion region;
    return region_holding(shim_context(), host, &region) && region.pinned ? GIVE(flags, region.flags | MAPPED)
                                                                          : refuse_plainly(INVALID_VALUE);
}

Status cudaHostGetDevicePointer(void **device, void *host, unsigned flags) {
    Status status = CALL(context_check_mapped, host);
    return status ? status : flags ? refuse(INVALID_VALUE, M_("its flags must be 0")) : GIVE(device, host);
}

Status cudaMemGetInfo(size_t *available, size_t *total) {
    ENTER();
    if (available)
        *available = context_free_bytes(shim_context());
    if (total)
        *total = shim_context()->sim.memory.capacity;
    return SUCCESS;
}

int cudalab_pointer(const void *pointer, SimulatedPointer *kind) {
    ENTER();
    SimRegion region;
    *kind = !region_holding(shim_context(), pointer, &region) ? POINTER_UNREGISTERED
            : !region.shared_with_host                        ? POINTER_DEVICE
            : region.pinned                                   ? POINTER_HOST
                                                              : POINTER_MANAGED;
    return SUCCESS;
}

// Managed memory is in one place here, so advice on where to keep it changes nothing.
int cudalab_take_advice(const void *pointer) {
    SimulatedPointer kind = POINTER_UNREGISTERED;
    REQUIRE((Status)cudalab_pointer(pointer, &kind));
    return kind == POINTER_MANAGED
               ? SUCCESS
               : (int)refuse(INVALID_VALUE,
                             M_("its pointer is not to managed memory. Allocate with cudaMallocManaged"));
}
