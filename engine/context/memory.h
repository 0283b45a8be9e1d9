// Memory of each kind: allocating it, freeing it, and finding what a pointer belongs to.
#pragma once
#include "context/queue.h"
#include "sim/memory.h"

// A SimRegion's `origin`.
typedef enum { FROM_MODULE, FROM_MALLOC, FROM_MANAGED, FROM_HOST_ALLOC, FROM_REGISTER } Origin;

bool region_holding(Context *context, const void *pointer, SimRegion *region);
uint64_t context_free_bytes(const Context *context);

// Takes a region's size and origin, and fills in its address and all that follows from its origin.
bool context_place(Context *context, SimRegion *region, Error *error);

// Each names the memory after the place of the call.
Status context_allocate(Context *context, void **pointer, size_t size, Origin origin, unsigned flags);
Status context_allocate_at_once(Context *context, void **pointer, size_t size, Origin origin); // in a capture too
Status context_allocate_rows(Context *context, void **pointer, size_t *pitch, size_t width, size_t height);
Status context_register(Context *context, void *pointer, size_t size, unsigned flags);

// Like NVIDIA's, this waits for all work, some of which may be using the memory. FROM_MALLOC takes managed memory too.
Status context_free(Context *context, void *pointer, Origin origin);
// For the C library's free: true, with a finding, if the memory is CUDA's.
bool context_forbids_free(Context *context, const void *pointer);
Status stream_free(Stream *stream, void *pointer);
void context_free_all(Context *context); // but the modules' variables

Status context_check_mapped(Context *context, const void *pointer); // can kernels use this host pointer?
