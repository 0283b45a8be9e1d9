#include "context/context.h"

#include <stdlib.h>

enum { CHANNEL_NONE = 3, ARRAY_FLAGS = 15, SPARSE_FLAGS = 0xc0 };

// In texels. They are the same on every GPU from compute capability 6.0 on.
enum { MOST_WIDTH = 131072, MOST_HEIGHT = 65536, MOST_3D = 16384, MOST_LAYER_SIDE = 32768, MOST_LAYERS = 2048 };

Status channels_check(Context *context, const ChannelDescriptor *channels, TexelFormat *format) {
    const int *bits = channels->bits;
    if (channels->kind > CHANNEL_NONE)
        context_lacks(context, M_("texel formats other than signed, unsigned and float channels"));
    bool has_size = bits[0] == 32 || bits[0] == 16 || (bits[0] == 8 && channels->kind != CHANNEL_FLOAT);
    bool are_alike = bits[2] == bits[3] && (!bits[2] || bits[2] == bits[1]) && (!bits[1] || bits[1] == bits[0]);
    if (channels->kind < 0 || channels->kind == CHANNEL_NONE || !has_size || !are_alike)
        return context_refuse_plainly(context, INVALID_CHANNELS);
    *format = (TexelFormat){(ChannelKind)channels->kind, (uint32_t)bits[0] / 8, bits[2] ? 4 : bits[1] ? 2 : 1};
    return SUCCESS;
}

void grid_check_size(Context *context, uint64_t bytes) {
    if (bytes > UINT32_MAX)
        context_lacks(context, M_("textures and CUDA arrays of 4 GiB or more"));
}

static bool is_possible(Extent extent, unsigned flags) {
    size_t side = extent.width > extent.height ? extent.width : extent.height;
    if (!extent.width || flags & ~ARRAY_FLAGS || (flags & ARRAY_GATHER && (!extent.height || extent.depth)))
        return false;
    if (flags & ARRAY_CUBEMAP && (extent.width != extent.height || extent.depth % CUBE_FACES ||
                                  (!(flags & ARRAY_LAYERED) && extent.depth != CUBE_FACES)))
        return false;
    if (flags & (ARRAY_LAYERED | ARRAY_CUBEMAP))
        return extent.depth && side <= MOST_LAYER_SIDE && extent.depth <= MOST_LAYERS;
    if (!extent.depth)
        return extent.width <= MOST_WIDTH && extent.height <= MOST_HEIGHT;
    return extent.height && side <= MOST_3D && extent.depth <= (side <= MOST_3D / 2 ? 2 * MOST_3D : MOST_3D);
}

Status array_create(Context *context, void **handle, const ChannelDescriptor *channels, Extent extent, unsigned flags) {
    TexelGrid grid = {.size = {(uint32_t)extent.width, extent.height ? (uint32_t)extent.height : 1, 1}, .layers = 1};
    if (!handle || !channels)
        return context_refuse_plainly(context, INVALID_VALUE);
    Status status = channels_check(context, channels, &grid.format);
    if (status)
        return status;
    if (flags & SPARSE_FLAGS)
        context_lacks(context, M_("CUDA arrays whose memory is mapped later"));
    if (!is_possible(extent, flags))
        return context_refuse(context, INVALID_VALUE,
                              M_("no CUDA array is %zu by %zu by %zu with the flags 0x%x. The sizes count elements, "
                                 "and must be within the device's limits for that kind of texture"),
                              extent.width, extent.height, extent.depth, flags);
    if (extent.depth)
        *(flags & (ARRAY_LAYERED | ARRAY_CUBEMAP) ? &grid.layers : &grid.size[2]) = (uint32_t)extent.depth;
    grid.pitch = grid.size[0] * texel_bytes(grid.format);
    uint64_t bytes = (uint64_t)grid.pitch * grid.size[1] * grid.size[2] * grid.layers;
    if (bytes <= context_free_bytes(context))
        grid_check_size(context, bytes);
    status = context_allocate(context, handle, bytes, FROM_MALLOC, 0);
    if (status)
        return status;
    grid.address = (uintptr_t)*handle;
    CudaArray *array = must(malloc(sizeof *array));
    pthread_mutex_lock(&context->lock);
    *array = (CudaArray){grid, *channels, extent, flags, context->arrays};
    context->arrays = array;
    pthread_mutex_unlock(&context->lock);
    return SUCCESS;
}

static Status look_up(Context *context, const void *handle, CudaArray *copy, bool removes) {
    pthread_mutex_lock(&context->lock);
    CudaArray **link = &context->arrays;
    while (*link && (*link)->grid.address != (uintptr_t)handle)
        link = &(*link)->next;
    bool found = *link != NULL;
    if (found)
        *copy = **link;
    if (found && removes) {
        free(*link);
        *link = copy->next;
    }
    pthread_mutex_unlock(&context->lock);
    return found ? SUCCESS
                 : context_refuse(context, INVALID_HANDLE,
                                  M_("its CUDA array is %s. Pass one from cudaMallocArray or cudaMalloc3DArray, and "
                                     "free it only after its last use"),
                                  pointer_words(context, handle).text);
}

Status array_find(Context *context, const void *handle, CudaArray *array) {
    return look_up(context, handle, array, false);
}

Status array_destroy(Context *context, void *handle) {
    Status status = handle ? look_up(context, handle, &(CudaArray){0}, true) : SUCCESS;
    return status ? status : context_free(context, handle, FROM_MALLOC);
}

void arrays_forget_all(Context *context) {
    for (CudaArray *next = NULL; context->arrays; context->arrays = next) {
        next = context->arrays->next;
        free(context->arrays);
    }
}

Status array_side(Context *context, const void *handle, size_t x, size_t y, size_t z, Extent extent, Side *side) {
    CudaArray array = {0};
    Status status = array_find(context, handle, &array);
    if (status)
        return status;
    const TexelGrid *grid = &array.grid;
    if (!range_holds(0, grid->pitch, x, extent.width) || !range_holds(0, grid->size[1], y, extent.height) ||
        !range_holds(0, (uint64_t)grid->size[2] * grid->layers, z, extent.depth))
        return context_refuse(context, INVALID_VALUE,
                              M_("it copies %zu bytes by %zu by %zu at (%zu, %zu, %zu), but the CUDA array is only %u "
                                 "bytes by %u by %u. A 2D copy's width counts bytes, and a 3D copy's counts elements"),
                              extent.width, extent.height, extent.depth, x, y, z, grid->pitch, grid->size[1],
                              grid->size[2] * grid->layers);
    *side =
        (Side){.pointer = as_pointer(grid->address + (z * grid->size[1] + y) * grid->pitch + x), .pitch = grid->pitch};
    return SUCCESS;
}
