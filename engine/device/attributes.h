// A simulated GPU's answers to cudaDeviceGetAttribute. Their table is assets/runtime/attributes.h.
#pragma once
#include "device/limits.h"

bool device_attribute(const DeviceFacts *gpu, uint64_t attribute, int *value); // false if it is not in the table
