// The simulator: a GPU's memory, modules of PTX, and launches that run a warp at a time on all cores.
#pragma once
#include "device/device.h"
#include "ptx/ptx.h"
#include "sim/memory.h"

typedef struct {
    DeviceFacts facts;
    SimMemory memory;
    uint32_t stack_bytes; // a thread's room for calls, beyond what its kernel's own frame takes
    _Atomic uint64_t launch_count;
    _Atomic int module_count;
    void (*print)(void *context, const char *text, size_t length); // one printf's text; never called twice at once
    void *print_context;
} Sim;

typedef struct SimModule SimModule;
typedef struct SimProgram SimProgram; // a kernel with all that it calls, decoded

void sim_open(Sim *sim, const DeviceFacts *facts);
void sim_close(Sim *sim);

bool sim_load(Sim *sim, const char *ptx, SimModule **module, Error *error);
void sim_unload(SimModule *module);
bool sim_kernel(SimModule *module, const char *symbol, SimProgram **program, Error *error);
KernelNeeds sim_needs(const SimProgram *program);

// Runs a launch that limits_check_launch has passed, to its end or its first fault. The kernel's handle is a
// SimProgram.
bool sim_launch(const DeviceLaunch *launch, Control *control, Error *error);

// The simulator behind the device interface.
void sim_device_open(const DeviceFacts *facts, Device *device);
