// The simulator: a GPU's memory, modules of PTX, and launches that run a warp at a time on all cores.
#pragma once
#include "device/device.h"
#include "ptx/ptx.h"
#include "report/finding.h"
#include "sim/heap.h"
#include "sim/memory.h"
#include "sim/texture.h"

enum { SIM_MOST_PENDING = 1 << 20 };

typedef struct {
    DeviceFacts facts;
    SimMemory memory;
    SimHeap heap;
    Textures textures;
    uint32_t stack_limit;              // a thread's, in bytes of a GPU's frames
    int most_pending;                  // launches by kernels
    _Atomic uint64_t refused_children; // for want of room there
    uint64_t heap_bytes;               // what kernels may hold from malloc at one time
    _Atomic uint64_t launch_count;
    _Atomic int module_count;
    // One printf's text. A launch makes one call at a time.
    void (*print)(void *context, const char *text, size_t length, const PtxStatement *source);
    void *print_context;
} Sim;

typedef struct SimModule SimModule;
typedef struct SimProgram SimProgram; // a kernel with all that it calls, decoded

void sim_open(Sim *sim, const DeviceFacts *facts);
void sim_close(Sim *sim);

bool sim_load(Sim *sim, const char *ptx, SimModule **module, Error *error);
// Several texts from `nvcc -rdc=true` as one module.
bool sim_load_linked(Sim *sim, const char *const *texts, int count, SimModule **module, Error *error);
// Before any kernel of it is asked for, the module takes the other's variables in place of its own. They go with the
// first of the two to be unloaded. False if the other lacks one that is used and has no initial value.
bool sim_share_variables(SimModule *module, SimModule *other);
void sim_unload(SimModule *module);
bool sim_kernel(SimModule *module, const char *symbol, SimProgram **program, Error *error);
bool sim_variable(SimModule *module, const char *symbol, uint64_t *address, uint64_t *size); // global or constant
KernelNeeds sim_needs(const SimProgram *program);

typedef struct SimObserver SimObserver; // see sim/observer.h
typedef struct SavedBlock SavedBlock;   // see sim/saved_block.h
enum { MOST_OBSERVERS = 15 };

// How a launch is to be run. All but `control` may be left out.
typedef struct {
    Control *control;
    Findings *findings;
    bool one_core;    // so blocks run in order, and the same way each time
    bool all_at_once; // that core starts all blocks before it runs any, so the order holds even if they wait for each
                      // other
    bool lock_step;   // as before Volta: a lane that spins holds up its whole warp
    const SimObserver *observers[MOST_OBSERVERS];
    int observer_count;
    const SavedBlock *resumed; // where the only block of the launch goes on
    uint64_t grid_workspace;   // the address of that of a cooperative launch, else 0
    // Is it certain that nothing but this launch will write memory? Without it, that is assumed of all memory that the
    // host cannot reach directly.
    bool (*undisturbed)(void *context);
    void *context; // for that, and for the observers
} SimRun;

// Where the blocks of a cooperative launch count their arrivals at a barrier. The caller releases that memory.
bool sim_allocate_workspace(Sim *sim, uint64_t *address, Error *error);

// Runs a launch that limits_check_launch has passed, and all that it launches. It fails with the first of its faults,
// which is among the findings too. The kernel's handle is a SimProgram. Several threads may find and launch kernels at
// once.
bool sim_launch(const DeviceLaunch *launch, const SimRun *run, Error *error);
