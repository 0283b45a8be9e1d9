// CUDA arrays with their copies, and texture and surface objects.
#include "cudart/runtime.h"

ChannelDescriptor cudaCreateChannelDesc(int x, int y, int z, int w, int kind) {
    return (ChannelDescriptor){{x, y, z, w}, kind};
}

Status cudaMalloc3DArray(void **array, const ChannelDescriptor *channels, Extent extent, unsigned flags) {
    return CALL(array_create, array, channels, extent, flags);
}

Status cudaMallocArray(void **array, const ChannelDescriptor *channels, size_t width, size_t height, unsigned flags) {
    return cudaMalloc3DArray(array, channels, (Extent){width, height, 0}, flags);
}

Status cudaFreeArray(void *array) {
    return CALL(array_destroy, array);
}

Status cudaArrayGetInfo(ChannelDescriptor *channels, Extent *extent, unsigned *flags, const void *handle) {
    CudaArray array = {0};
    Status status = CALL(array_find, handle, &array);
    if (channels)
        *channels = array.channels;
    if (extent)
        *extent = array.extent;
    if (flags)
        *flags = array.flags;
    return status;
}

Status cudaGetChannelDesc(ChannelDescriptor *channels, const void *array) {
    return channels ? cudaArrayGetInfo(channels, NULL, NULL, array) : refuse_plainly(INVALID_VALUE);
}

Status cudaDeviceGetTexture1DLinearMaxWidth(size_t *width, const ChannelDescriptor *channels, int device) {
    if (device || !channels)
        return refuse_plainly(device ? INVALID_DEVICE : INVALID_VALUE);
    Status status = CALL(channels_check, channels, &(TexelFormat){0});
    return status ? status : GIVE(width, MOST_LINEAR_TEXELS);
}

int cudalab_array(const void *handle, const size_t box[6], SimulatedArray *memory) {
    CudaArray array = {0};
    Status status = CALL(array_find, handle, &array);
    if (status)
        return (int)status;
    size_t unit = texel_bytes(array.grid.format);
    *memory = (SimulatedArray){as_pointer(array.grid.address), unit, array.grid.pitch, array.grid.size[1]};
    return (int)CALL(array_side, handle, box[0] * unit, box[1], box[2], (Extent){box[3] * unit, box[4], box[5]},
                     &(Side){0});
}

// One side of a copy: a place in an array, or other memory.
typedef struct {
    const void *pointer;
    size_t x, y, pitch;
    bool is_array;
} CopyEnd;

static CopyEnd in_array(const void *array, size_t x, size_t y) {
    return (CopyEnd){array, x, y, 0, true};
}

static CopyEnd in_memory(const void *pointer, size_t pitch) {
    return (CopyEnd){pointer, 0, 0, pitch, false};
}

static Status side_of(CopyEnd end, size_t width, size_t height, Side *side) {
    *side = (Side){.pointer = end.pointer, .pitch = end.pitch || height > 1 ? end.pitch : width};
    return end.is_array ? CALL(array_side, end.pointer, end.x, end.y, 0, (Extent){width, height, 1}, side) : SUCCESS;
}

static Status copy_rows(CopyEnd to, CopyEnd from, size_t width, size_t height, int kind, void *handle,
                        bool asynchronous) {
    ENTER_STREAM(stream, handle);
    Move move = {.width = width, .height = height};
    if (kind == HOST_TO_HOST || (to.is_array && kind == DEVICE_TO_HOST) || (from.is_array && kind == HOST_TO_DEVICE))
        return refuse_plainly(INVALID_DIRECTION);
    if (!width || !height)
        return SUCCESS;
    if (to.is_array != from.is_array && to.pitch + from.pitch && to.pitch + from.pitch < width)
        return refuse_plainly(INVALID_PITCH);
    Status status = side_of(to, width, height, &move.to);
    status = status ? status : side_of(from, width, height, &move.from);
    return status ? status : answer(stream_copy(stream, move, kind, asynchronous));
}

Status cudaMemcpy2DToArrayAsync(void *to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
                                size_t height, int kind, void *stream) {
    return copy_rows(in_array(to, x, y), in_memory(from, pitch), width, height, kind, stream, true);
}

Status cudaMemcpy2DToArray(void *to, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height,
                           int kind) {
    return copy_rows(in_array(to, x, y), in_memory(from, pitch), width, height, kind, NULL, false);
}

Status cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, const void *from, size_t x, size_t y, size_t width,
                                  size_t height, int kind, void *stream) {
    return copy_rows(in_memory(to, pitch), in_array(from, x, y), width, height, kind, stream, true);
}

Status cudaMemcpy2DFromArray(void *to, size_t pitch, const void *from, size_t x, size_t y, size_t width, size_t height,
                             int kind) {
    return copy_rows(in_memory(to, pitch), in_array(from, x, y), width, height, kind, NULL, false);
}

Status cudaMemcpy2DArrayToArray(void *to, size_t to_x, size_t to_y, const void *from, size_t from_x, size_t from_y,
                                size_t width, size_t height, int kind) {
    return copy_rows(in_array(to, to_x, to_y), in_array(from, from_x, from_y), width, height, kind, NULL, false);
}

// The older copies run on from one row to the next, within an array's first slice.
static Status run_of(CopyEnd *end, size_t size) {
    CudaArray array = {0};
    if (!end->is_array)
        return SUCCESS;
    Status status = CALL(array_find, end->pointer, &array);
    uint64_t pitch = array.grid.pitch, rows = array.grid.size[1], start = end->y * pitch + end->x;
    if (!status && (end->x > pitch || end->y >= rows || !range_holds(0, pitch * rows, start, size)))
        return refuse(INVALID_VALUE,
                      M_("it copies %zu bytes from byte %zu of row %zu on, but the CUDA array is only %u bytes by %u"),
                      size, end->x, end->y, array.grid.pitch, array.grid.size[1]);
    end->pointer = as_pointer(array.grid.address + start);
    return status;
}

static Status copy_run(CopyEnd to, CopyEnd from, size_t size, int kind, void *handle, bool asynchronous) {
    ENTER_STREAM(stream, handle);
    Status status = copy_rows(to, from, 0, 0, kind, handle, asynchronous); // checks the direction
    status = status ? status : run_of(&to, size);
    status = status ? status : run_of(&from, size);
    Move move = move_of_rows((void *)to.pointer, size, from.pointer, size, size, 1);
    return status ? status : answer(stream_copy(stream, move, kind, asynchronous));
}

Status cudaMemcpyToArrayAsync(void *to, size_t x, size_t y, const void *from, size_t size, int kind, void *stream) {
    return copy_run(in_array(to, x, y), in_memory(from, size), size, kind, stream, true);
}

Status cudaMemcpyToArray(void *to, size_t x, size_t y, const void *from, size_t size, int kind) {
    return copy_run(in_array(to, x, y), in_memory(from, size), size, kind, NULL, false);
}

Status cudaMemcpyFromArrayAsync(void *to, const void *from, size_t x, size_t y, size_t size, int kind, void *stream) {
    return copy_run(in_memory(to, size), in_array(from, x, y), size, kind, stream, true);
}

Status cudaMemcpyFromArray(void *to, const void *from, size_t x, size_t y, size_t size, int kind) {
    return copy_run(in_memory(to, size), in_array(from, x, y), size, kind, NULL, false);
}

Status cudaMemcpyArrayToArray(void *to, size_t to_x, size_t to_y, const void *from, size_t from_x, size_t from_y,
                              size_t size, int kind) {
    return copy_run(in_array(to, to_x, to_y), in_array(from, from_x, from_y), size, kind, NULL, false);
}

Status cudaCreateTextureObject(uint64_t *texture, const TextureResource *resource, const TextureSettings *settings,
                               const void *view) {
    if (view)
        context_lacks(shim_context(), M_("resource views of textures"));
    return settings ? CALL(texture_create, texture, resource, settings) : refuse_plainly(INVALID_VALUE);
}

Status cudaCreateSurfaceObject(uint64_t *surface, const TextureResource *resource) {
    return CALL(texture_create, surface, resource, NULL);
}

Status cudaDestroyTextureObject(uint64_t texture) {
    return CALL(texture_destroy, texture, false);
}

Status cudaDestroySurfaceObject(uint64_t surface) {
    return CALL(texture_destroy, surface, true);
}

Status cudaGetTextureObjectResourceDesc(TextureResource *resource, uint64_t texture) {
    TextureDescription description = {0};
    Status status = CALL(texture_describe, texture, false, &description);
    return status ? status : GIVE(resource, description.resource);
}

Status cudaGetTextureObjectTextureDesc(TextureSettings *settings, uint64_t texture) {
    TextureDescription description = {0};
    Status status = CALL(texture_describe, texture, false, &description);
    return status ? status : GIVE(settings, description.settings);
}

Status cudaGetSurfaceObjectResourceDesc(TextureResource *resource, uint64_t surface) {
    TextureDescription description = {0};
    Status status = CALL(texture_describe, surface, true, &description);
    return status ? status : GIVE(resource, description.resource);
}
