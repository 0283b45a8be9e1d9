#include "gpu/driver.h"

#include "base/arena.h"
#include "gpu/gpu.h"

Driver driver;

bool driver_check(unsigned status, Error *error) {
    static const struct {
        unsigned status;
        MessageId finding;
    } faults[] = {
        {DRIVER_ERROR_ILLEGAL_ADDRESS, MESSAGE_INVALID_ADDRESS},
        {DRIVER_ERROR_INVALID_ADDRESS_SPACE, MESSAGE_INVALID_ADDRESS},
        {DRIVER_ERROR_HARDWARE_STACK_ERROR, MESSAGE_STACK_OVERFLOW},
        {DRIVER_ERROR_MISALIGNED_ADDRESS, MESSAGE_MISALIGNED_ACCESS},
        {DRIVER_ERROR_ASSERT, MESSAGE_FAILED_ASSERTION},
        {DRIVER_ERROR_LAUNCH_FAILED, MESSAGE_TRAP},
        {DRIVER_ERROR_INVALID_PC, MESSAGE_INVALID_FUNCTION_POINTER},
        {DRIVER_ERROR_ILLEGAL_INSTRUCTION, MESSAGE_ILLEGAL_INSTRUCTION},
    };
    if (status == 0)
        return true;
    if (status == DRIVER_ERROR_LAUNCH_TIMEOUT)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "this GPU drives a display, and its watchdog has ended a kernel that ran for a few seconds (error "
                    "702). The kernel may be only slow: take a smaller size, or ask the simulator (--backend sim) "
                    "whether it ends");
    if (status == DRIVER_ERROR_DEVICE_UNAVAILABLE)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "the GPU takes one process at a time, and another has it (error 46). nvidia-smi says which. The "
                    "simulator needs no GPU: --backend sim");
    const char *words = NULL;
    if (driver.cuGetErrorString(status, &words) != 0)
        words = M_("unknown error");
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (faults[i].status == status)
            return FAIL_FINDING(error, faults[i].finding,
                                "the kernel faulted on the GPU: %s (error %u). The simulator (--backend sim) names the "
                                "line and the thread",
                                words, status);
    return FAIL(error, ERROR_RUN, "the NVIDIA driver reports: %s (error %u)", words, status);
}

static int attribute(int device, unsigned which) {
    int value = 0;
    driver.cuDeviceGetAttribute(&value, which, device);
    return value;
}

bool gpu_facts(int ordinal, DeviceFacts *facts, Error *error) {
    int version = 0, count = 0, device = 0;
    size_t memory = 0;
    if (!gpu_driver(&version, &count, NULL, error))
        return false;
    if (ordinal >= count)
        return FAIL(error, ERROR_UNAVAILABLE, "there is no GPU %d: this machine has %d, numbered from 0", ordinal,
                    count);
    if (!driver_check(driver.cuDeviceGet(&device, ordinal), error) ||
        !driver_check(driver.cuDeviceTotalMem_v2(&memory, device), error))
        return false;
    *facts = (DeviceFacts){
        .major = attribute(device, DRIVER_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
        .minor = attribute(device, DRIVER_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
        .multiprocessors = attribute(device, DRIVER_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .threads_per_multiprocessor = attribute(device, DRIVER_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
        .blocks_per_multiprocessor = attribute(device, DRIVER_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
        .shared_per_multiprocessor =
            (uint64_t)attribute(device, DRIVER_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
        .memory = memory,
        .l2_cache = (uint64_t)attribute(device, DRIVER_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
    };
    return driver_check(driver.cuDeviceGetName(facts->name, sizeof facts->name, device), error);
}
