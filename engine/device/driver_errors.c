#include "device/driver_errors.h"

#include <stddef.h>

enum { INVALID_PITCH = 12, INVALID_SYMBOL = 13, INVALID_DIRECTION = 21, INVALID_FUNCTION = 98 };

const char *driver_error_name(int error) {
    switch (error) {
#define X(name, value)                                                                                                 \
    case value: return "CUDA_" #name;
        DRIVER_ERRORS(X)
#undef X
    default: return NULL;
    }
}

int driver_error_for(int runtime_error) {
    switch (runtime_error) {
    case INVALID_PITCH:
    case INVALID_DIRECTION: return DRIVER_ERROR_INVALID_VALUE;
    case INVALID_SYMBOL: return DRIVER_ERROR_NOT_FOUND;
    case INVALID_FUNCTION: return DRIVER_ERROR_INVALID_HANDLE;
    default: return runtime_error;
    }
}
