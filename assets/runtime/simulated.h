// What the simulated runtime offers to the code that is compiled with a program. An int that is returned is a
// cudaError_t.
#pragma once
#include <stddef.h>

typedef struct {
    const char *name;
    size_t memory;
} SimulatedDevice;

typedef struct {
    int registers, max_threads;
    size_t static_shared, max_dynamic_shared, constant;
} SimulatedKernel;

typedef struct {
    unsigned grid[3], block[3], cluster[3];
    int cooperative;
    size_t shared;
    void *stream, **arguments;
} SimulatedLaunch;

// The memory of a CUDA array, in which the texels lie row by row.
typedef struct {
    void *start;
    size_t texel_bytes, pitch, rows;
} SimulatedArray;

typedef enum { POINTER_UNREGISTERED, POINTER_HOST, POINTER_DEVICE, POINTER_MANAGED } SimulatedPointer;

void cudalab_device(SimulatedDevice *device);
int cudalab_attribute(int attribute); // 0 for one that is not in attributes.h
int cudalab_kernel(const void *function, SimulatedKernel *described);
int cudalab_launch(const void *function, const SimulatedLaunch *launch);
int cudalab_pointer(const void *pointer, SimulatedPointer *kind);
int cudalab_take_advice(const void *pointer); // on managed memory
// Refuses a copy that leaves the array. `box` is its position and then its extent, in texels.
int cudalab_array(const void *handle, const size_t box[6], SimulatedArray *memory);
int cudalab_answer(int status);                     // also makes it the thread's last error
int cudalab_refuse(int status, const char *reason); // the same, and reports the call; the reason may be NULL
void cudalab_use_per_thread_streams(void);
void cudalab_lacks(const char *what);
void cudalab_register_linked(void (*register_symbols)(void *), const void *wrapper);
// Tells the driver API of one thing that machine code was made from: PTX, or an image that holds some.
void cudalab_made_from(const void *cubin, const void *part, size_t size);
