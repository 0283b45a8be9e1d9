// The attributes of a stream or a kernel node that change no result: they are checked, kept and given back.
#pragma once
#include "context/status.h"

#include <stddef.h>

// As cudaAccessPolicyWindow.
typedef struct {
    void *start;
    size_t size;
    float hit_ratio;
    int on_hit, on_miss;
} AccessWindow;

typedef struct {
    AccessWindow window;
    int wait_policy, priority, domain, carveout;
    unsigned char domain_map[2];
} Hints;

// `attribute` is a cudaLaunchAttributeID, and `value` a cudaLaunchAttributeValue.
Status hints_get(Context *context, Hints *hints, int attribute, void *value);
Status hints_set(Context *context, Hints *hints, int attribute, const void *value);
