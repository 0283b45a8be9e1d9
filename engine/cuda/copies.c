// Copies and memsets, in one and two dimensions. Each has an asynchronous form, with a stream as its last argument.
#include "cuda/driver.h"

// One side of a CUDA_MEMCPY2D.
typedef struct {
    size_t x, y;
    enum { MEMORY_HOST = 1, MEMORY_DEVICE, MEMORY_ARRAY, MEMORY_UNIFIED } type;
    char *host, *device;
    void *array;
    size_t pitch;
} RowsSide;

typedef struct {
    RowsSide from, to;
    size_t width, height;
} RowsCopy;

static Status copy(void *to, const void *from, size_t size, int kind, void *stream, bool asynchronous) {
    return asynchronous ? cudaMemcpyAsync(to, from, size, kind, stream) : cudaMemcpy(to, from, size, kind);
}

static char *start_of(const RowsSide *side) {
    if (side->type == MEMORY_ARRAY)
        context_lacks(shim_context(), M_("CUDA arrays in the driver API"));
    return (side->type == MEMORY_HOST ? side->host : side->device) + side->y * side->pitch + side->x;
}

static bool has_type(const RowsSide *side) {
    return side->type >= MEMORY_HOST && side->type <= MEMORY_UNIFIED;
}

static Status copy_rows(const RowsCopy *rows, void *handle, bool asynchronous) {
    ENTER_STREAM(stream, handle);
    if (!rows || !has_type(&rows->from) || !has_type(&rows->to))
        return refuse(INVALID_VALUE, M_("set srcMemoryType and dstMemoryType in its CUDA_MEMCPY2D"));
    Move move = move_of_rows(start_of(&rows->to), rows->to.pitch, start_of(&rows->from), rows->from.pitch, rows->width,
                             rows->height);
    return stream_copy(stream, move, BY_ADDRESS, asynchronous);
}

// `width` counts elements of `size` bytes.
static Status fill(void *to, size_t pitch, unsigned value, int size, size_t width, size_t height, void *handle,
                   bool asynchronous) {
    ENTER_STREAM(stream, handle);
    Move move = {.to = {.pointer = to, .pitch = pitch}, .height = height, .value = (int)value, .value_size = size};
    if (((uintptr_t)to | pitch) % (size_t)size || __builtin_mul_overflow(width, (size_t)size, &move.width))
        return refuse(INVALID_VALUE, M_("its pointer and its pitch must be multiples of %d bytes"), size);
    return stream_fill(stream, move, asynchronous);
}

#define COPY(name, asynchronous_name, kind)                                                                            \
    DRIVER_CALL(name, NEEDS_CONTEXT, (void *to, const void *from, size_t size),                                        \
                copy(to, from, size, kind, NULL, false))                                                               \
    DRIVER_CALL(asynchronous_name, NEEDS_CONTEXT, (void *to, const void *from, size_t size, void *stream),             \
                copy(to, from, size, kind, stream, true))

#define MEMSET(bits)                                                                                                   \
    DRIVER_CALL(cuMemsetD##bits##_v2, NEEDS_CONTEXT, (void *to, uint##bits##_t value, size_t count),                   \
                fill(to, 0, value, sizeof value, count, 1, NULL, false))                                               \
    DRIVER_CALL(cuMemsetD##bits##Async, NEEDS_CONTEXT, (void *to, uint##bits##_t value, size_t count, void *stream),   \
                fill(to, 0, value, sizeof value, count, 1, stream, true))                                              \
    DRIVER_CALL(cuMemsetD2D##bits##_v2, NEEDS_CONTEXT,                                                                 \
                (void *to, size_t pitch, uint##bits##_t value, size_t width, size_t height),                           \
                fill(to, pitch, value, sizeof value, width, height, NULL, false))                                      \
    DRIVER_CALL(cuMemsetD2D##bits##Async, NEEDS_CONTEXT,                                                               \
                (void *to, size_t pitch, uint##bits##_t value, size_t width, size_t height, void *stream),             \
                fill(to, pitch, value, sizeof value, width, height, stream, true))

// clang-format off
COPY(cuMemcpy, cuMemcpyAsync, BY_ADDRESS)
COPY(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, HOST_TO_DEVICE)
COPY(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, DEVICE_TO_HOST)
COPY(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, DEVICE_TO_DEVICE)
DRIVER_CALL(cuMemcpy2D_v2, NEEDS_CONTEXT, (const RowsCopy *rows), copy_rows(rows, NULL, false))
DRIVER_CALL(cuMemcpy2DUnaligned_v2, NEEDS_CONTEXT, (const RowsCopy *rows), copy_rows(rows, NULL, false))
DRIVER_CALL(cuMemcpy2DAsync_v2, NEEDS_CONTEXT, (const RowsCopy *rows, void *stream), copy_rows(rows, stream, true))
MEMSET(8)
MEMSET(16)
MEMSET(32)
// clang-format on
