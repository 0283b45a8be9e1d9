// A copy or a memset, and whether CUDA would take it.
#pragma once
#include "context/status.h"

#include <stdbool.h>
#include <stddef.h>

enum { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, BY_ADDRESS };

typedef struct {
    const void *pointer;
    size_t pitch;
    uint8_t *host; // where its bytes really are
    bool pageable, on_device;
} Side;

typedef struct {
    Side to, from; // a memset has no `from`
    size_t width, height;
    int value;
    bool pageable;  // either side, as the program gave it
    int value_size; // of a memset whose elements are wider than a byte, else 0
} Move;

// Each finds the bytes behind the pointers, or refuses the call.
Status transfer_check_copy(Context *context, Move *t, int kind);
Status transfer_check_set(Context *context, Move *t);
