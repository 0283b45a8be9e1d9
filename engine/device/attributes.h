// A simulated GPU's answers to cudaDeviceGetAttribute. Their table is assets/runtime/attributes.h.
#pragma once
#include "device/limits.h"

bool device_attribute(const DeviceFacts *gpu, uint64_t attribute, int *value); // false if it is not in the table

// How much of L2 can be set aside for persisting accesses, and how large their window can be. Both are 0 before Ampere.
static inline uint64_t persisting_l2_most(const DeviceFacts *gpu) {
    return gpu->major >= 8 ? gpu->l2_cache / 8 * 5 : 0;
}
static inline uint64_t access_window_most(const DeviceFacts *gpu) {
    return gpu->major >= 8 ? 128 << 20 : 0;
}
