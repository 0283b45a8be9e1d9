// Streams, events, and graphs that are made by capturing a stream. All are the Runtime API's.
#include "cuda/driver.h"

static Status give_context(const void *handle, void **context, void **green_context) {
    ENTER_STREAM_TO_ASK(stream, handle);
    if (green_context)
        *green_context = NULL;
    return GIVE(context, driver_some_context());
}

typedef void StreamCallback(void *stream, Status status, void *data);

// The default stream is that of the current context. Any other belongs to its own.
#define OF(stream) ((uintptr_t)(stream) > PER_THREAD_HANDLE ? NEEDS_INIT : NEEDS_CONTEXT)

// clang-format off
SAME_CALL(cuStreamCreate, cudaStreamCreateWithFlags, NEEDS_CONTEXT, (Stream **stream, unsigned flags), stream, flags)
SAME_CALL(cuStreamCreateWithPriority, cudaStreamCreateWithPriority, NEEDS_CONTEXT,
          (Stream **stream, unsigned flags, int priority), stream, flags, priority)
SAME_CALL(cuStreamDestroy_v2, cudaStreamDestroy, NEEDS_INIT, (void *stream), stream)
SAME_CALL(cuStreamGetFlags, cudaStreamGetFlags, OF(stream), (void *stream, unsigned *flags), stream, flags)
SAME_CALL(cuStreamGetPriority, cudaStreamGetPriority, OF(stream), (void *stream, int *priority), stream, priority)
SAME_CALL(cuStreamGetId, cudaStreamGetId, OF(stream), (void *stream, unsigned long long *id), stream, id)
SAME_CALL(cuStreamGetDevice, cudaStreamGetDevice, OF(stream), (void *stream, int *device), stream, device)
DRIVER_CALL(cuStreamGetCtx, OF(stream), (void *stream, void **context), give_context(stream, context, NULL))
DRIVER_CALL(cuStreamGetCtx_v2, OF(stream), (void *stream, void **context, void **green), give_context(stream, context, green))
SAME_CALL(cuStreamGetAttribute, cudaStreamGetAttribute, OF(stream), (void *stream, int attribute, void *value),
          stream, attribute, value)
SAME_CALL(cuStreamSetAttribute, cudaStreamSetAttribute, OF(stream), (void *stream, int attribute, const void *value),
          stream, attribute, value)
SAME_CALL(cuStreamCopyAttributes, cudaStreamCopyAttributes, OF(to), (void *to, void *from), to, from)
SAME_CALL(cuStreamSynchronize, cudaStreamSynchronize, OF(stream), (void *stream), stream)
SAME_CALL(cuStreamQuery, cudaStreamQuery, OF(stream), (void *stream), stream)
SAME_CALL(cuStreamWaitEvent, cudaStreamWaitEvent, OF(stream), (void *stream, Event *event, unsigned flags),
          stream, event, flags)
SAME_CALL(cuStreamAttachMemAsync, cudaStreamAttachMemAsync, OF(stream),
          (void *stream, void *pointer, size_t size, unsigned flags), stream, pointer, size, flags)
SAME_CALL(cuStreamAddCallback, cudaStreamAddCallback, OF(stream),
          (void *stream, StreamCallback *function, void *data, unsigned flags), stream, function, data, flags)
DRIVER_CALL(cuLaunchHostFunc, OF(stream), (void *stream, void (*function)(void *), void *data),
            cudaLaunchHostFunc(stream, function, data))

SAME_CALL(cuEventCreate, cudaEventCreateWithFlags, NEEDS_CONTEXT, (Event **event, unsigned flags), event, flags)
SAME_CALL(cuEventDestroy_v2, cudaEventDestroy, NEEDS_INIT, (Event *event), event)
SAME_CALL(cuEventRecord, cudaEventRecord, OF(stream), (Event *event, void *stream), event, stream)
SAME_CALL(cuEventRecordWithFlags, cudaEventRecordWithFlags, OF(stream), (Event *event, void *stream, unsigned flags),
          event, stream, flags)
SAME_CALL(cuEventSynchronize, cudaEventSynchronize, NEEDS_INIT, (Event *event), event)
SAME_CALL(cuEventQuery, cudaEventQuery, NEEDS_INIT, (Event *event), event)
SAME_CALL(cuEventElapsedTime, cudaEventElapsedTime, NEEDS_INIT, (float *time, Event *first, Event *second),
          time, first, second)
DRIVER_CALL(cuEventElapsedTime_v2, NEEDS_INIT, (float *time, Event *first, Event *second),
            cudaEventElapsedTime(time, first, second))

SAME_CALL(cuStreamBeginCapture_v2, cudaStreamBeginCapture, OF(stream), (void *stream, int mode), stream, mode)
SAME_CALL(cuStreamEndCapture, cudaStreamEndCapture, OF(stream), (void *stream, Graph **graph), stream, graph)
SAME_CALL(cuStreamIsCapturing, cudaStreamIsCapturing, OF(stream), (void *stream, int *status), stream, status)
SAME_CALL(cuThreadExchangeStreamCaptureMode, cudaThreadExchangeStreamCaptureMode, NEEDS_INIT, (int *mode), mode)
SAME_CALL(cuGraphDestroy, cudaGraphDestroy, NEEDS_INIT, (Graph *graph), graph)
SAME_CALL(cuGraphGetNodes, cudaGraphGetNodes, NEEDS_INIT, (const Graph *graph, Node **nodes, size_t *count),
          graph, nodes, count)
SAME_CALL(cuGraphInstantiateWithFlags, cudaGraphInstantiateWithFlags, NEEDS_CONTEXT,
          (Executable **executable, const Graph *graph, unsigned long long flags), executable, graph, flags)
SAME_CALL(cuGraphExecDestroy, cudaGraphExecDestroy, NEEDS_INIT, (Executable *executable), executable)
SAME_CALL(cuGraphUpload, cudaGraphUpload, OF(stream), (const Executable *executable, void *stream), executable, stream)
SAME_CALL(cuGraphLaunch, cudaGraphLaunch, OF(stream), (Executable *executable, void *stream), executable, stream)
// clang-format on
