// The calls on events.
#include "cudart/runtime.h"

enum { EXTERNAL = 1 }; // the one flag of a record or a wait

Status cudaEventCreateWithFlags(Event **created, unsigned flags) {
    return CALL(event_create, created, flags);
}

Status cudaEventCreate(Event **created) {
    return CALL(event_create, created, 0);
}

Status cudaEventDestroy(Event *event) {
    return CALL(event_destroy, event);
}

Status cudaEventRecordWithFlags(Event *event, void *handle, unsigned flags) {
    ENTER_STREAM(stream, handle);
    return flags > EXTERNAL ? refuse_plainly(INVALID_VALUE) : answer(event_record(event, stream, flags));
}

Status cudaEventRecord(Event *event, void *handle) {
    return cudaEventRecordWithFlags(event, handle, 0);
}

Status cudaEventSynchronize(Event *event) {
    return CALL(event_wait, event);
}

// Even a host function may ask this.
Status cudaEventQuery(Event *event) {
    Status sticky = shim_context()->sticky;
    return answer(sticky ? sticky : event_query(shim_context(), event));
}

Status cudaStreamWaitEvent(void *handle, Event *event, unsigned flags) {
    ENTER_STREAM(stream, handle);
    return flags > EXTERNAL ? refuse_plainly(INVALID_VALUE) : answer(event_await_in(event, stream, flags));
}

Status cudaEventElapsedTime(float *milliseconds, Event *first, Event *second) {
    float elapsed = 0;
    Status status = CALL(event_elapsed, first, second, &elapsed);
    return status ? status : GIVE(milliseconds, elapsed);
}

Status cudaEventElapsedTime_v2(float *milliseconds, Event *first, Event *second) {
    return cudaEventElapsedTime(milliseconds, first, second);
}
