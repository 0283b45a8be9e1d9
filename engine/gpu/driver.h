// The loaded driver, for the files of engine/gpu.
#pragma once
#include "base/error.h"
#include "gpu/driver_api.h"

#define X(name, ...) unsigned (*name)(__VA_ARGS__); // NOLINT(bugprone-macro-parentheses)
typedef struct {
    DRIVER_FUNCTIONS(X)
    DRIVER_LATER_FUNCTIONS(X)
} Driver;
#undef X

extern Driver driver; // filled by gpu_driver

// Turns a call's status into words, and into a finding where a kernel caused it.
bool driver_check(unsigned status, Error *error);
