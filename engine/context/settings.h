// What a program can set for the whole device: limits, flags and a cache preference.
#pragma once
#include "context/status.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

// The numbers are those of cudaLimit and CUlimit.
enum {
    LIMIT_STACK,
    LIMIT_PRINTF,
    LIMIT_HEAP,
    LIMIT_SYNC_DEPTH,
    LIMIT_PENDING_LAUNCHES,
    LIMIT_FETCH,
    LIMIT_PERSISTING,
    LIMIT_COUNT
};

typedef struct {
    size_t limits[LIMIT_COUNT];
    unsigned flags;
    int cache_preference;
    bool has_printed;
    _Atomic enum { BLOCKING_UNKNOWN, BLOCKING_OFF, BLOCKING_ON } blocking;
} DeviceSettings;

void settings_restore(Context *context); // the defaults
bool launches_block(Context *context);   // as CUDA_LAUNCH_BLOCKING said at the first launch
Status context_set_flags(Context *context, unsigned flags);
Status context_set_cache_preference(Context *context, int preference);
Status context_get_limit(Context *context, int limit, size_t *value);
Status context_set_limit(Context *context, int limit, size_t value);
