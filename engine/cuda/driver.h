// The CUDA driver API as a front on the simulated context. The library that holds it and the Runtime API is also the
// libcuda.so.1 of a simulated program, so one program may use both.
//
// Where both APIs have a call, this one checks for a current context and then is the other. Their handles are the same.
// As in cudart/runtime.h, no header of the toolkit is used.
#pragma once
#include "cudart/runtime.h"
#include "device/driver_errors.h"

enum { API_VERSION = 13000 };

typedef uint64_t DevicePointer;

// contexts.c. A call begins with the first, and returns through the last.
typedef enum { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT } Needs;
bool driver_admits(Needs needs);
Status driver_refuse_entry(void);
Status driver_answer(Status status); // with the driver's code, where that is another
void *driver_current_context(void);  // NULL if this thread has none
void *driver_some_context(void);     // that, or else the primary one

// The expression may use the Runtime API's functions and macros, but no other function of the driver API.
#define DRIVER(needs, expression) driver_answer(driver_admits(needs) ? (Status)(expression) : driver_refuse_entry())

// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` has its own
#define DRIVER_CALL(name, needs, parameters, expression)                                                               \
    Status name parameters {                                                                                           \
        return DRIVER(needs, expression);                                                                              \
    }

// A call that takes the same arguments as one of the Runtime API.
#define SAME_CALL(name, runtime_name, needs, parameters, ...)                                                          \
    Status runtime_name parameters;                                                                                    \
    DRIVER_CALL(name, needs, parameters, runtime_name(__VA_ARGS__))
// NOLINTEND(bugprone-macro-parentheses)

// For a call on the device with this number.
#define ON_DEVICE(device, expression) ((device) ? refuse_plainly(INVALID_DEVICE) : (expression))
