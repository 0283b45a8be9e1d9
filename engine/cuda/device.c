// What the one device is, and the names of errors.
#include "cuda/driver.h"

#include <stdio.h>

enum { UUID_BYTES = 16, ATTRIBUTE_MAJOR = 75, ATTRIBUTE_MINOR = 76, MOST_ATTRIBUTES = 256 };

const char *cudaGetErrorString(Status status);

Status cuGetErrorName(int error, const char **name) {
    return name && (*name = driver_error_name(error)) ? SUCCESS : INVALID_VALUE;
}

// The Runtime API has the same number for each of the driver's errors.
Status cuGetErrorString(int error, const char **words) {
    return words && (*words = driver_error_name(error) ? cudaGetErrorString((Status)error) : NULL) ? SUCCESS
                                                                                                   : INVALID_VALUE;
}

static Status give_name(char *name, int size) {
    if (!name || size < 1)
        return refuse_plainly(INVALID_VALUE);
    snprintf(name, (size_t)size, "%s (simulated)", shim_context()->sim.facts.name);
    return SUCCESS;
}

// It is the same for each run with one profile.
static Status give_uuid(void *uuid) {
    Hash hash = hash_string(HASH_START, shim_context()->sim.facts.name);
    return uuid && memcpy(uuid, &hash, UUID_BYTES) ? SUCCESS : refuse_plainly(INVALID_VALUE);
}

static Status give_attribute(int *value, int attribute) {
    return attribute < 1 || attribute > MOST_ATTRIBUTES ? refuse_plainly(INVALID_VALUE)
                                                        : GIVE(value, cudalab_attribute(attribute));
}

static Status give_capability(int *major, int *minor) {
    REQUIRE(give_attribute(major, ATTRIBUTE_MAJOR));
    return give_attribute(minor, ATTRIBUTE_MINOR);
}

// clang-format off
DRIVER_CALL(cuDriverGetVersion, NEEDS_NOTHING, (int *version), GIVE(version, API_VERSION))
DRIVER_CALL(cuDeviceGet, NEEDS_INIT, (int *device, int number), ON_DEVICE(number, GIVE(device, 0)))
DRIVER_CALL(cuDeviceGetName, NEEDS_INIT, (char *name, int size, int device), ON_DEVICE(device, give_name(name, size)))
DRIVER_CALL(cuDeviceGetUuid, NEEDS_INIT, (void *uuid, int device), ON_DEVICE(device, give_uuid(uuid)))
DRIVER_CALL(cuDeviceGetUuid_v2, NEEDS_INIT, (void *uuid, int device), ON_DEVICE(device, give_uuid(uuid)))
DRIVER_CALL(cuDeviceTotalMem_v2, NEEDS_INIT, (size_t *bytes, int device),
            ON_DEVICE(device, GIVE(bytes, shim_context()->sim.facts.memory)))
DRIVER_CALL(cuDeviceGetAttribute, NEEDS_INIT, (int *value, int attribute, int device),
            ON_DEVICE(device, give_attribute(value, attribute)))
DRIVER_CALL(cuDeviceComputeCapability, NEEDS_INIT, (int *major, int *minor, int device),
            ON_DEVICE(device, give_capability(major, minor)))
SAME_CALL(cuDeviceGetCount, cudaGetDeviceCount, NEEDS_INIT, (int *count), count)
SAME_CALL(cuDeviceGetPCIBusId, cudaDeviceGetPCIBusId, NEEDS_INIT, (char *text, int size, int device), text, size, device)
SAME_CALL(cuDeviceGetByPCIBusId, cudaDeviceGetByPCIBusId, NEEDS_INIT, (int *device, const char *text), device, text)
SAME_CALL(cuDeviceCanAccessPeer, cudaDeviceCanAccessPeer, NEEDS_INIT, (int *can, int device, int peer), can, device, peer)
// clang-format on
