// Modules of PTX, which are loaded when first needed, with their kernels and variables.
#pragma once
#include "context/status.h"
#include "sim/sim.h"

typedef struct Module Module;

// It lasts as long as its module.
typedef struct {
    Module *module;
    const char *name;
    SimProgram *program; // NULL while its module is not loaded
    int registers;       // 0 if they are not known
    uint64_t max_shared; // 0 unless the program has set it
    bool has_max_shared; // it has, perhaps to 0
    int carveout;        // as it was set; -1 at first
    bool takes_large_clusters;
    _Atomic uint64_t grid_count; // that have run
} Kernel;

// One file's code, or that of all files that were compiled to be linked.
struct Module {
    Context *context;
    Arena arena;
    const char **texts;
    int text_count;
    const char *assembler_report;
    int registers;     // of a kernel that the report does not name; 0 if they are not known
    SimModule *loaded; // NULL until it is needed
    bool stays_loaded; // at a reset, since the host holds the address of a managed variable
    bool is_given_up;  // by the program, so its handles are no longer valid
    Kernel **kernels;  // that have been asked for
    int kernel_count;
    Module *next;
};

typedef struct {
    pthread_mutex_t lock; // over the modules too
    Module *first;
} Modules;

// The report is that of `ptxas -v`, and may be NULL. The code is added before the module's first use.
Module *module_new(Context *context, const char *assembler_report);
void module_add_ptx(Module *module, const char *text, size_t length);
void module_add_fat_binary(Module *module, const char *data);
void module_free(Module *module);

bool module_load(Module *module, Error *error);
bool module_kernel(Module *module, const char *name, Kernel **kernel, Error *error);
bool module_variable(Module *module, const char *name, uint64_t *address, uint64_t *size); // of a loaded module

// The driver API's handles are looked up, never trusted.
bool modules_hold(Context *context, const Module *handle);
Kernel *modules_kernel_at(Context *context, const void *handle); // NULL if there is none

// A kernel of the module that the program is from, such as one that it launches.
Kernel *kernel_beside(Context *context, const SimProgram *program, const char *name);
KernelNeeds kernel_needs(const Kernel *kernel);

uint64_t module_constant_bytes(const Module *module); // of a loaded module

void modules_reset(Context *context); // variables get their initial values again
