// What a call on the context yields. The numbers are those of cudaError_t, and where the driver API has the same
// error, it has the same number.
#pragma once
#include <stdint.h>

typedef struct Context Context;

typedef enum {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    MEMORY_ALLOCATION = 2,
    NOT_INITIALIZED = 3,
    INVALID_PITCH = 12,
    INVALID_SYMBOL = 13,
    INVALID_CHANNELS = 20,
    INVALID_DIRECTION = 21,
    INVALID_FILTER = 26,
    INVALID_READ_MODE = 27,
    DEVICES_UNAVAILABLE = 46,
    MISSING_CONFIGURATION = 52,
    INVALID_FUNCTION = 98,
    INVALID_DEVICE = 101,
    INVALID_IMAGE = 200,
    INVALID_CONTEXT = 201,
    UNSUPPORTED_LIMIT = 215,
    PEER_UNSUPPORTED = 217,
    INVALID_PTX = 218,
    UNSUPPORTED_PTX_VERSION = 222,
    FILE_NOT_FOUND = 301,
    OPERATING_SYSTEM = 304,
    INVALID_HANDLE = 400,
    ILLEGAL_STATE = 401,
    NOT_FOUND = 500,
    NOT_READY = 600,
    ILLEGAL_ADDRESS = 700,
    OUT_OF_RESOURCES = 701,
    PEER_NOT_ENABLED = 705,
    DESTROYED_CONTEXT = 709,
    ASSERTED = 710,
    ALREADY_REGISTERED = 712,
    NOT_REGISTERED = 713,
    MISALIGNED_ADDRESS = 716,
    INVALID_PC = 718,
    LAUNCH_FAILURE = 719,
    COOPERATIVE_TOO_LARGE = 720,
    INVALID_CLUSTER_SIZE = 912,
    NOT_PERMITTED = 800,
    NOT_SUPPORTED = 801,
    CAPTURE_UNSUPPORTED = 900,
    CAPTURE_INVALIDATED = 901,
    CAPTURE_MERGE = 902,
    CAPTURE_UNMATCHED = 903,
    CAPTURE_UNJOINED = 904,
    CAPTURE_ISOLATION = 905,
    CAPTURE_IMPLICIT = 906,
    CAPTURED_EVENT = 907,
    CAPTURE_WRONG_THREAD = 908,
    UPDATE_FAILURE = 910,
} Status;

static inline void *as_pointer(uint64_t address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): a device's address is only a number
}
