// What the lab and its worker agree on. docs/internals/worker.md describes their messages.
#pragma once
#include "base/json_lines.h"
#include "device/limits.h"
#include "sandbox/sandbox.h"

enum { PROTOCOL_VERSION = 1, HEARTBEAT_MS = 100 };

#define BACKEND_NAMES "auto gpu sim"
typedef enum { BACKEND_AUTO, BACKEND_GPU, BACKEND_SIM } Backend;

static inline const char *backend_name(Backend backend) {
    return backend == BACKEND_GPU ? "gpu" : backend == BACKEND_SIM ? "sim" : "auto";
}

typedef struct Link Link; // see remote/link.h

typedef struct {
    Link *link; // NULL for a worker on this machine
    Backend backend;
    const char *profile;
    int device;
    bool no_analysis, lock_step;
    SandboxMode sandbox; // around the whole worker
} WorkerOptions;
