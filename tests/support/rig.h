// Compiles CUDA source and runs its kernels through the device interface. The back end is the simulator, or a real GPU
// if the environment has CUDALAB_TEST_BACKEND=gpu, so that hardware can vouch for what the tests expect.
#pragma once
#include "compile/compile.h"

#include "tests/support/english.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct {
    Device device;
    Control control;
    void *module;
    int device_stdout; // where a GPU's driver prints; -1 on the simulator
    Text output;       // what the last launch printed
} Rig;

// An array is copied to the device before the launch, and back after it.
typedef struct {
    const char *name; // NULL for an argument that is passed by value
    void *data;
    size_t size, element_size;
} RigArgument;

#define RIG_ARRAY(array) ((RigArgument){#array, array, sizeof(array), sizeof *(array)})
#define RIG_VALUE(value) ((RigArgument){NULL, &(value), sizeof(value), 0})

enum { RIG_MOST_ARGUMENTS = 8 };

typedef struct {
    const char *kernel; // declared extern "C"
    Shape grid, block;  // an axis that is left out is 1
    uint64_t shared;
    RigArgument arguments[RIG_MOST_ARGUMENTS];
} RigLaunch;

// Setting up is not what is under test: these end the program if they fail.
void rig_open(Rig *rig);
void rig_open_simulator(Rig *rig);
void rig_load(Rig *rig, const char *name, const char *source); // in place of the module before
void rig_load_file(Rig *rig, const char *name);
char *rig_source(Arena *arena, const char *name); // the text of a file in tests/fixtures/kernels
void rig_close(Rig *rig);

bool rig_try(Rig *rig, RigLaunch launch, Error *error);
void rig_run(Rig *rig, RigLaunch launch); // fails the test if the launch fails

// A kernel that takes one array of zeroed ints, with an element for each thread.
typedef struct {
    const char *kernel;
    int blocks, threads;
    int (*expected)(int index);
    uint64_t shared;
} RigCase;

void rig_check(Rig *rig, const RigCase *test);

// Runs one test for each row of a table whose rows begin with their name. The row is the test's state.
int rig_run_table(const char *group, const void *rows, size_t count, size_t row_size, CMUnitTestFunction test);
#define RIG_RUN_TABLE(rows, test) rig_run_table(#rows, rows, COUNT_OF(rows), sizeof *(rows), test)
