// What the functions that the device provides have in common.
#pragma once
#include "sim/machine.h"

// One thread's call.
typedef struct {
    Warp *warp;
    const Insn *insn;
    uint32_t lane;
    const uint64_t *arguments; // the first 8 bytes of each
    Launch *launch;
} Caller;

// The values of cudaError_t that the device's runtime gives, with the toolkit's names and words.
#define DEVICE_ERRORS(X)                                                                                               \
    X(cudaSuccess, 0, "no error")                                                                                      \
    X(cudaErrorInvalidValue, 1, "invalid argument")                                                                    \
    X(cudaErrorMemoryAllocation, 2, "out of memory")                                                                   \
    X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")                                              \
    X(cudaErrorInvalidPitchValue, 12, "invalid pitch argument")                                                        \
    X(cudaErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy")                                        \
    X(cudaErrorLaunchPendingCountExceeded, 69,                                                                         \
      "launch failed because launch would exceed cudaLimitDevRuntimePendingLaunchCount")                               \
    X(cudaErrorInvalidDeviceFunction, 98, "invalid device function")                                                   \
    X(cudaErrorInvalidDevice, 101, "invalid device ordinal")                                                           \
    X(cudaErrorNotSupported, 801, "operation not supported")

#define X(name, code, words) DEVICE_##name = (code),
typedef enum { DEVICE_FAULTED = -1, DEVICE_ERRORS(X) } DeviceStatus; // DEVICE_FAULTED: the launch has been ended
#undef X

// A function of the device's runtime. One that yields a pointer or a code of its own leaves that in `value`.
typedef DeviceStatus RuntimeCall(const Caller *caller, uint64_t *value);

// call.c
void caller_argument(const Caller *caller, int index, void *bytes, uint32_t size);

// builtin.c, and printf.c
SimBuiltin *builtin_named(const char *name, uint8_t *mode); // `mode` is for the calling instruction
SimBuiltin builtin_printf, builtin_assert;
uint64_t caller_malloc(const Caller *caller, uint64_t size); // 0 if there is no room
bool caller_free(const Caller *caller, uint64_t address);

// runtime.c
SimBuiltin builtin_runtime;
bool program_calls_runtime(const SimProgram *program);
int runtime_index(const char *name); // -1 if the simulator lacks it
DeviceStatus caller_kernel(const Caller *caller, uint64_t address, SimProgram **program);
