// The CUDA Runtime API as a front on the simulated context, linked into a user's program in place of NVIDIA's.
//
// It is built without the toolkit, so it declares the few types and numbers that never change. The calls whose structs
// differ between toolkits are in assets/runtime/toolkit_types.c, which is compiled with the program.
#pragma once
#include "assets/runtime/simulated.h"
#include "shim/shim.h"

// Every call returns through this, which keeps the thread's last error.
Status answer(Status status);

// For the driver API, whose calls are built on these and leave the last error alone.
typedef struct {
    bool serves_driver;
    bool wants_context; // the program has made a call that makes the primary context current
} RuntimeThread;
extern _Thread_local RuntimeThread runtime_thread;
extern atomic_bool runtime_is_used;

static inline bool is_barred(void) {
    return shim_context()->sticky || stream_is_calling_back();
}
Status refuse_barred(void);

// After a kernel's fault, and in a host function, most calls fail. They begin with ENTER, or are one CALL of a function
// on the context.
#define CALL(function, ...) answer(is_barred() ? refuse_barred() : function(shim_context(), __VA_ARGS__))
#define REQUIRE(call)                                                                                                  \
    do {                                                                                                               \
        Status refusal = (call);                                                                                       \
        if (refusal) {                                                                                                 \
            answer(refusal);                                                                                           \
            return refusal;                                                                                            \
        }                                                                                                              \
    } while (0)
#define ENTER() REQUIRE(is_barred() ? refuse_barred() : SUCCESS)
#define ENTER_STREAM(stream, handle)                                                                                   \
    Stream *stream = NULL; /* NOLINT(bugprone-macro-parentheses) */                                                    \
    ENTER();                                                                                                           \
    REQUIRE(stream_find(shim_context(), handle, &(stream)))
// For a call that neither issues work nor waits for any.
#define ENTER_STREAM_TO_ASK(stream, handle)                                                                            \
    Stream *stream = NULL; /* NOLINT(bugprone-macro-parentheses) */                                                    \
    ENTER();                                                                                                           \
    REQUIRE(stream_look_up(shim_context(), handle, &(stream)))
#define ENTER_KERNEL(kernel, function)                                                                                 \
    ENTER();                                                                                                           \
    Kernel *kernel = kernel_of(function); /* NOLINT(bugprone-macro-parentheses) */                                     \
    if (!(kernel))                                                                                                     \
    return refuse_plainly(INVALID_FUNCTION)
#define ENTER_DEVICE(device) REQUIRE((device) ? refuse_plainly(INVALID_DEVICE) : SUCCESS)

#define refuse(status, ...) answer(context_refuse(shim_context(), status, __VA_ARGS__))
#define refuse_plainly(status) answer(context_refuse_plainly(shim_context(), status))

// The status of a call that answers through a pointer.
#define GIVE(pointer, value)                                                                                           \
    ((pointer) ? (*(pointer) = (value), SUCCESS)                                                                       \
               : refuse(INVALID_VALUE, M_("the pointer for its answer is null. Pass the address of a variable")))

// memory.c. Tells a grade that the program has asked for device memory, whether or not it gets it.
void note_asked(size_t size);

// modules.c: what the program knows by a host address
Kernel *kernel_of(const void *host); // or by the driver API's handle. NULL if it is no kernel
bool variable_of(const void *host, uint64_t *address, uint64_t *size);
const void *host_of_kernel(const Kernel *kernel);

typedef struct {
    unsigned x, y, z;
} Dim3;

// Calls that others are built on. Nodes are made by the call that would issue their work, as in context/task.h.
Status cudaLaunchKernel(const void *function, Dim3 grid, Dim3 block, void **arguments, size_t shared, void *handle);
Status cudaLaunchHostFunc(void *handle, void (*function)(void *), void *data);
Status cudaMemcpyAsync(void *to, const void *from, size_t size, int kind, void *stream);
Status cudaMemcpy(void *to, const void *from, size_t size, int kind);
Status cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset, int kind,
                               void *stream);
Status cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset, int kind, void *stream);

// pools.c. These are cudaMemLocation and cudaMemPoolProps.
typedef struct {
    enum { LOCATION_DEVICE = 1, LOCATION_HOST, LOCATION_NUMA_NODE } type;
    int id;
} Location;

typedef struct {
    enum { ALLOCATION_PINNED = 1, ALLOCATION_MANAGED } type;
    int handle_types;
    Location location;
    void *security;
    size_t limit;
    unsigned char reserved[56];
} PoolProperties;

Status check_pool_properties(const PoolProperties *properties);
