// CUDA arrays. Each is an allocation in which the texels lie row by row, and its address is its handle.
#pragma once
#include "context/transfer.h"
#include "sim/texture.h"

// As cudaChannelFormatDesc and cudaExtent.
typedef struct {
    int bits[TEXEL_CHANNELS], kind;
} ChannelDescriptor;

typedef struct {
    size_t width, height, depth;
} Extent;

enum { ARRAY_LAYERED = 1, ARRAY_SURFACE = 2, ARRAY_CUBEMAP = 4, ARRAY_GATHER = 8 };

typedef struct CudaArray {
    TexelGrid grid;
    ChannelDescriptor channels; // these three as the program gave them
    Extent extent;
    unsigned flags;
    struct CudaArray *next;
} CudaArray;

Status channels_check(Context *context, const ChannelDescriptor *channels, TexelFormat *format);
void grid_check_size(Context *context, uint64_t bytes); // ends the program if the simulator lacks room for it

Status array_create(Context *context, void **handle, const ChannelDescriptor *channels, Extent extent, unsigned flags);
Status array_find(Context *context, const void *handle, CudaArray *array);
Status array_destroy(Context *context, void *handle);
void arrays_forget_all(Context *context); // but not their memory

// One side of a copy, with the array's memory in its place. `x` and the width are in bytes.
Status array_side(Context *context, const void *handle, size_t x, size_t y, size_t z, Extent extent, Side *side);
