// The CUDA Runtime API as a front on the simulated context, linked into a user's program in place of NVIDIA's.
//
// It is built without the toolkit, so it declares the few types and numbers that never change. The calls whose structs
// differ between toolkits are in assets/runtime/toolkit_types.c, which is compiled with the program.
#pragma once
#include "assets/runtime/simulated.h"
#include "shim/shim.h"

// Every call returns through this, which keeps the thread's last error.
Status answer(Status status);

// After a kernel's fault most calls fail. They begin with ENTER, or are one CALL of a function on the context.
#define CALL(function, ...)                                                                                            \
    answer(shim_context()->sticky ? shim_context()->sticky : function(shim_context(), __VA_ARGS__))
#define ENTER()                                                                                                        \
    do {                                                                                                               \
        Status sticky = shim_context()->sticky;                                                                        \
        if (sticky)                                                                                                    \
            return answer(sticky);                                                                                     \
    } while (0)
#define ENTER_STREAM(stream, handle)                                                                                   \
    Stream *stream = NULL; /* NOLINT(bugprone-macro-parentheses) */                                                    \
    do {                                                                                                               \
        Status refusal = CALL(stream_find, handle, &(stream));                                                         \
        if (refusal)                                                                                                   \
            return refusal;                                                                                            \
    } while (0)

#define refuse(status, ...) answer(context_refuse(shim_context(), status, __VA_ARGS__))
#define refuse_plainly(status) answer(context_refuse_plainly(shim_context(), status))

// The status of a call that answers through a pointer.
#define GIVE(pointer, value)                                                                                           \
    ((pointer) ? (*(pointer) = (value), SUCCESS)                                                                       \
               : refuse(INVALID_VALUE, M_("the pointer for its answer is null. Pass the address of a variable")))

// modules.c: what the program knows by a host address
Kernel *kernel_of(const void *host); // NULL if it is no kernel
bool variable_of(const void *host, uint64_t *address, uint64_t *size);
