// memcpy and memset, with their 2D, asynchronous and symbol forms.
#include "cudart/runtime.h"

#include <inttypes.h>

static Status copy(Move move, int kind, void *handle, bool asynchronous) {
    ENTER_STREAM(stream, handle);
    return answer(stream_copy(stream, move, kind, asynchronous));
}

Status cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                         int kind, void *stream) {
    return copy(move_of_rows(to, to_pitch, from, from_pitch, width, height), kind, stream, true);
}

Status cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                    int kind) {
    return copy(move_of_rows(to, to_pitch, from, from_pitch, width, height), kind, NULL, false);
}

Status cudaMemcpyAsync(void *to, const void *from, size_t size, int kind, void *stream) {
    return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

Status cudaMemcpy(void *to, const void *from, size_t size, int kind) {
    return cudaMemcpy2D(to, size, from, size, size, 1, kind);
}

static Status set(void *to, size_t pitch, int value, size_t width, size_t height, void *handle, bool asynchronous) {
    ENTER_STREAM(stream, handle);
    return answer(stream_set(stream, to, pitch, value, width, height, asynchronous));
}

Status cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height, void *stream) {
    return set(to, pitch, value, width, height, stream, true);
}

Status cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
    return set(to, pitch, value, width, height, NULL, false);
}

Status cudaMemsetAsync(void *to, int value, size_t size, void *stream) {
    return set(to, size, value, size, 1, stream, true);
}

Status cudaMemset(void *to, int value, size_t size) {
    return set(to, size, value, size, 1, NULL, false);
}

static Status copy_symbol(const void *symbol, size_t offset, const void *other, size_t size, int kind, int usual_kind,
                          void *stream, bool asynchronous) {
    ENTER();
    uint64_t address = 0, length = 0;
    if (!variable_of(symbol, &address, &length))
        return refuse_plainly(INVALID_SYMBOL);
    if (!range_holds(0, length, offset, size))
        return refuse(INVALID_VALUE,
                      M_("it copies %zu bytes at offset %zu, but the variable has only %" PRIu64
                         " bytes. Copy at most its sizeof"),
                      size, offset, length);
    if (kind != usual_kind && kind != DEVICE_TO_DEVICE && kind != BY_ADDRESS)
        return refuse_plainly(INVALID_DIRECTION);
    void *variable = as_pointer(address + offset);
    bool inwards = usual_kind == HOST_TO_DEVICE;
    return copy(move_of_rows(inwards ? variable : (void *)other, size, inwards ? other : variable, size, size, 1), kind,
                stream, asynchronous);
}

Status cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset, int kind,
                               void *stream) {
    return copy_symbol(symbol, offset, from, size, kind, HOST_TO_DEVICE, stream, true);
}

Status cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset, int kind) {
    return copy_symbol(symbol, offset, from, size, kind, HOST_TO_DEVICE, NULL, false);
}

Status cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset, int kind, void *stream) {
    return copy_symbol(symbol, offset, to, size, kind, DEVICE_TO_HOST, stream, true);
}

Status cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset, int kind) {
    return copy_symbol(symbol, offset, to, size, kind, DEVICE_TO_HOST, NULL, false);
}

Status cudaGetSymbolAddress(void **pointer, const void *symbol) {
    ENTER();
    uint64_t address = 0, size = 0;
    return variable_of(symbol, &address, &size) ? GIVE(pointer, as_pointer(address)) : refuse_plainly(INVALID_SYMBOL);
}

Status cudaGetSymbolSize(size_t *result, const void *symbol) {
    ENTER();
    uint64_t address = 0, size = 0;
    return variable_of(symbol, &address, &size) ? GIVE(result, size) : refuse_plainly(INVALID_SYMBOL);
}
