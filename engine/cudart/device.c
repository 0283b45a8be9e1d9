// The calls on the one simulated device: choosing it, its limits and flags, waiting for it, and resetting it.
#include "cudart/runtime.h"
#include "device/attributes.h"

enum { BANKS_OF_FOUR = 1, BANKS_OF_EIGHT = 2 };

void cudalab_device(SimulatedDevice *device) {
    const DeviceFacts *facts = &shim_context()->sim.facts;
    *device = (SimulatedDevice){facts->name, facts->memory};
}

int cudalab_attribute(int attribute) {
    int value = 0;
    device_attribute(&shim_context()->sim.facts, (uint64_t)attribute, &value);
    return value;
}

void cudalab_lacks(const char *what) {
    context_lacks(shim_context(), what);
}

Status cudaGetDeviceCount(int *count) {
    return GIVE(count, 1);
}

Status cudaGetDevice(int *device) {
    return GIVE(device, 0);
}

Status cudaSetDevice(int device) {
    return device == 0
               ? answer(SUCCESS)
               : refuse(
                     INVALID_DEVICE,
                     M_("there is no device %d: the only one is number 0. cudaGetDeviceCount says how many there are"),
                     device);
}

Status cudaChooseDevice(int *device, const void *wanted) {
    return wanted ? GIVE(device, 0) : refuse_plainly(INVALID_VALUE);
}

Status cudaSetValidDevices(const int *devices, int count) {
    if (count < 0 || count > 1 || (count && !devices))
        return refuse_plainly(INVALID_VALUE);
    return cudaSetDevice(count ? devices[0] : 0);
}

Status cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
    ENTER_DEVICE(device);
    return flags ? answer(context_set_flags(shim_context(), device_flags)) : SUCCESS;
}

Status cudaSetDeviceFlags(unsigned flags) {
    return answer(context_set_flags(shim_context(), flags));
}

Status cudaGetDeviceFlags(unsigned *flags) {
    return GIVE(flags, shim_context()->settings.flags);
}

Status cudaDeviceSetCacheConfig(int preference) {
    return answer(context_set_cache_preference(shim_context(), preference));
}

Status cudaDeviceGetCacheConfig(int *preference) {
    return GIVE(preference, shim_context()->settings.cache_preference);
}

Status cudaDeviceGetLimit(size_t *value, int limit) {
    size_t found = 0;
    Status status = CALL(context_get_limit, limit, &found);
    return status ? status : GIVE(value, found);
}

Status cudaDeviceSetLimit(int limit, size_t value) {
    return CALL(context_set_limit, limit, value);
}

Status cudaDeviceSynchronize(void) {
    ENTER();
    REQUIRE(capture_forbid_always(shim_context()));
    return answer(queue_drain(shim_context()));
}

// Persistence in L2 is only a hint here, so there is nothing to undo.
Status cudaCtxResetPersistingL2Cache(void) {
    ENTER();
    return SUCCESS;
}

Status cudaDeviceReset(void) {
    if (shim_context()->sticky == NOT_INITIALIZED) // after a fork
        return answer(NOT_INITIALIZED);
    context_reset(shim_context());
    return SUCCESS;
}

// Banks have been 4 bytes wide since Maxwell, whatever is asked for.
Status cudaDeviceSetSharedMemConfig(int width) {
    return width < 0 || width > BANKS_OF_EIGHT ? refuse_plainly(INVALID_VALUE) : answer(shim_context()->sticky);
}

Status cudaDeviceGetSharedMemConfig(int *width) {
    return GIVE(width, BANKS_OF_FOUR);
}

Status cudaFuncSetSharedMemConfig(const void *function, int width) {
    return kernel_of(function) ? cudaDeviceSetSharedMemConfig(width) : refuse_plainly(INVALID_FUNCTION);
}

// CUDA 12 still has the old names.
Status cudaThreadSynchronize(void) {
    return cudaDeviceSynchronize();
}

Status cudaThreadExit(void) {
    return cudaDeviceReset();
}

// With no profiler attached, NVIDIA's do nothing either.
Status cudaProfilerStart(void) {
    return answer(shim_context()->sticky);
}

Status cudaProfilerStop(void) {
    return answer(shim_context()->sticky);
}
