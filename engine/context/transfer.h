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
    uint64_t held; // bytes from the pointer to the end of its array, if that is known
    bool overruns; // that array, which is the host's. Only what it holds is copied
} Side;

typedef struct {
    Side to, from; // a memset has no `from`
    size_t width, height;
    int value;
    bool pageable;   // either side, as the program gave it
    int value_size;  // of a memset whose elements are wider than a byte, else 0
    int site;        // of its call; 0 until that is needed
    bool lands_late; // its call is synchronous, but returns before the data has arrived
} Move;

// An array of the host's own.
typedef struct {
    uint64_t address, size;
    const char *name; // NULL for one on the heap
    bool is_pointer;  // and no array at all
} HostArray;

// Each finds the bytes behind the pointers, or refuses the call.
Status transfer_check_copy(Context *context, Move *t, int kind);
Status transfer_check_set(Context *context, Move *t);
