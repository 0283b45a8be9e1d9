// How long a profile's GPU, and its host, would take for what is not a kernel's own work. All times are estimates, in
// microseconds. A kernel's own time is in the record of its launch.
#pragma once
#include "device/limits.h"

typedef enum { TRANSFER_TO_DEVICE, TRANSFER_TO_HOST, TRANSFER_ON_DEVICE, TRANSFER_ON_HOST } Transfer;

// On the device, in a stream.
double estimate_launch_gap(const DeviceFacts *facts); // what a launch adds to its kernel's time
double estimate_event(const DeviceFacts *facts);      // between two events with nothing else between them
double estimate_copy(const DeviceFacts *facts, Transfer transfer, bool pinned, uint64_t bytes);
double estimate_fill(const DeviceFacts *facts, uint64_t bytes);
int estimate_copy_engines(const DeviceFacts *facts); // with two or more, copies in the two directions overlap

// A call of a library such as cuBLAS, whose kernels are not simulated.
typedef struct {
    enum { LIBRARY_ELEMENTWISE, LIBRARY_REDUCTION, LIBRARY_PRODUCT } kind;
    double flops, bytes;
    int element_bytes; // of its inputs
    bool in_tf32;
} LibraryWork;

double estimate_library_call(const DeviceFacts *facts, LibraryWork work);

// On the host.
double estimate_launch_call(const DeviceFacts *facts);
double estimate_copy_call(const DeviceFacts *facts); // asking for a copy, a fill or an event
double estimate_wake_up(const DeviceFacts *facts);   // from the end of the device's work until a wait for it returns
