// The calls on streams and host callbacks.
#include "cudart/runtime.h"

Status cudaStreamCreateWithPriority(Stream **created, unsigned flags, int priority) {
    return CALL(stream_create, created, flags, priority);
}

Status cudaStreamCreateWithFlags(Stream **created, unsigned flags) {
    return cudaStreamCreateWithPriority(created, flags, 0);
}

Status cudaStreamCreate(Stream **created) {
    return cudaStreamCreateWithPriority(created, 0, 0);
}

Status cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    ENTER();
    if (least)
        *least = 0;
    if (greatest)
        *greatest = HIGHEST_PRIORITY;
    return SUCCESS;
}

Status cudaStreamDestroy(void *handle) {
    return CALL(stream_destroy, handle);
}

Status cudaStreamGetFlags(void *handle, unsigned *flags) {
    ENTER_STREAM_TO_ASK(stream, handle);
    return GIVE(flags, stream->flags);
}

Status cudaStreamGetPriority(void *handle, int *priority) {
    ENTER_STREAM_TO_ASK(stream, handle);
    return GIVE(priority, stream->hints.priority);
}

Status cudaStreamGetId(void *handle, unsigned long long *id) {
    ENTER_STREAM_TO_ASK(stream, handle);
    return GIVE(id, (unsigned long long)stream->number + 1);
}

Status cudaStreamGetDevice(void *handle, int *device) {
    ENTER_STREAM_TO_ASK(stream, handle);
    return GIVE(device, 0);
}

Status cudaStreamGetAttribute(void *handle, int attribute, void *value) {
    ENTER_STREAM_TO_ASK(stream, handle);
    return CALL(hints_get, &stream->hints, attribute, value);
}

Status cudaStreamSetAttribute(void *handle, int attribute, const void *value) {
    ENTER_STREAM_TO_ASK(stream, handle);
    return CALL(hints_set, &stream->hints, attribute, value);
}

Status cudaStreamCopyAttributes(void *to_handle, void *from_handle) {
    ENTER_STREAM_TO_ASK(to, to_handle);
    ENTER_STREAM_TO_ASK(from, from_handle);
    to->hints = from->hints;
    return SUCCESS;
}

void cudalab_use_per_thread_streams(void) {
    shim_context()->null_is_per_thread = true;
}

Status cudaStreamSynchronize(void *handle) {
    ENTER_STREAM(stream, handle);
    return answer(stream_wait(stream));
}

Status cudaStreamQuery(void *handle) {
    ENTER_STREAM(stream, handle);
    return answer(stream_query(stream));
}

// Managed memory is visible to every stream here.
Status cudaStreamAttachMemAsync(void *handle, void *pointer, size_t size, unsigned flags) {
    (void)size, (void)flags;
    ENTER_STREAM(stream, handle);
    return region_holding(stream->context, pointer, &(SimRegion){0}) ? SUCCESS : refuse_plainly(INVALID_VALUE);
}

static Status add_callback(Callback callback) {
    ENTER_STREAM(stream, callback.handle);
    return answer(stream_call_back(stream, callback));
}

Status cudaLaunchHostFunc(void *handle, void (*function)(void *), void *data) {
    return add_callback((Callback){.plain = function, .handle = handle, .data = data});
}

Status cudaStreamAddCallback(void *handle, void (*function)(void *, Status, void *), void *data, unsigned flags) {
    return flags ? refuse_plainly(INVALID_VALUE)
                 : add_callback((Callback){.with_status = function, .handle = handle, .data = data});
}
