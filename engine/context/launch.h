// Launches in a stream, and what a kernel allows.
#pragma once
#include "context/modules.h"
#include "context/queue.h"

// `arguments` has the address of each one's value, which is copied before the call returns.
Status stream_launch(Stream *stream, const Kernel *kernel, Shape grid, Shape block, uint64_t shared, void **arguments);

typedef struct {
    bool cooperative; // all its blocks are resident at once, so they may wait for each other
    Shape cluster;    // 0 for none, or for the kernel's own
} LaunchAttributes;

Status stream_launch_with(Stream *stream, const Kernel *kernel, Shape grid, Shape block, uint64_t shared,
                          void **arguments, LaunchAttributes attributes);

uint64_t kernel_most_dynamic_shared(const Kernel *kernel);
Status kernel_set_attribute(Kernel *kernel, int attribute, int value);          // by its number in either API
int kernel_resident_blocks(const Kernel *kernel, int threads, uint64_t shared); // on one SM; 0 if it cannot be launched
