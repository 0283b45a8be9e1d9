// The calls on events.
#include "cudart/runtime.h"

Status cudaEventCreateWithFlags(Event **created, unsigned flags) {
    return CALL(event_create, created, flags);
}

Status cudaEventCreate(Event **created) {
    return CALL(event_create, created, 0);
}

Status cudaEventDestroy(Event *event) {
    return CALL(event_destroy, event);
}

Status cudaEventRecord(Event *event, void *handle) {
    ENTER_STREAM(stream, handle);
    return answer(event_record(event, stream));
}

Status cudaEventRecordWithFlags(Event *event, void *handle, unsigned flags) {
    return flags ? refuse_plainly(INVALID_VALUE) : cudaEventRecord(event, handle);
}

Status cudaEventSynchronize(Event *event) {
    return CALL(event_wait, event);
}

Status cudaEventQuery(Event *event) {
    return CALL(event_query, event);
}

Status cudaStreamWaitEvent(void *handle, Event *event, unsigned flags) {
    ENTER_STREAM(stream, handle);
    return flags ? refuse_plainly(INVALID_VALUE) : answer(event_await_in(event, stream));
}

Status cudaEventElapsedTime(float *milliseconds, Event *first, Event *second) {
    float elapsed = 0;
    Status status = CALL(event_elapsed, first, second, &elapsed);
    return status ? status : GIVE(milliseconds, elapsed);
}

Status cudaEventElapsedTime_v2(float *milliseconds, Event *first, Event *second) {
    return cudaEventElapsedTime(milliseconds, first, second);
}
