// The process in which kernels run, so that a fault or a hang costs the lab nothing but a restart.
#pragma once
#include "device/device.h"
#include "protocol/protocol.h"

// Serves stdin and stdout until stdin ends. Yields the exit code; or WORKER_RELAYS if it is asked to become a
// relay, which is to end after `idle_seconds`.
enum { WORKER_RELAYS = -1 };
int worker_serve(const WorkerOptions *options, double *idle_seconds);

// backend.c. Whether the GPU is there and the toolkit can compile for it. A failure adds what to do to `fix`.
bool backend_gpu_usable(int ordinal, DeviceFacts *facts, Text *fix, Error *error);

// `note` says why the simulator was taken, if that was not asked for.
bool backend_choose(const WorkerOptions *options, bool *on_gpu, DeviceFacts *facts, Text *note, Error *error);
bool backend_open(const WorkerOptions *options, Device *device, Text *note, Error *error);
