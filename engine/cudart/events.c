// The calls on events. Their times are those of the modelled clock.
#include "cudart/runtime.h"

#include <stdlib.h>

enum { EVENT_FLAGS = 7, EVENT_WITHOUT_TIMING = 2 };

typedef struct Event {
    unsigned flags;
    Mark mark;          // with no stream until it is recorded
    Nanoseconds *stamp; // holds its time once `steps` are placed
    uint64_t steps;
    struct Event *next;
} Event;

static Event *events;

static Status refuse_event(void) {
    return refuse(INVALID_HANDLE,
                  "its event was never created, or is destroyed. Call cudaEventCreate before an event's "
                  "first use, and cudaEventDestroy after its last");
}

// Without the analysis, times are estimated only from here on. The clock lets all earlier work end first, with the
// analysis too, so that the program reads the same times either way.
static void start_timing(void) {
    static atomic_bool started;
    if (atomic_exchange(&started, true))
        return;
    runtime.times = true;
    queue_note((Step){.kind = STEP_HOST_WAITS});
}

Status cudaEventCreateWithFlags(Event **created, unsigned flags) {
    ENTER();
    if (!created || flags & ~EVENT_FLAGS)
        return refuse_plainly(INVALID_VALUE);
    if (!(flags & EVENT_WITHOUT_TIMING))
        start_timing();
    Event *event = *created = must(malloc(sizeof *event));
    pthread_mutex_lock(&runtime.lock);
    *event = (Event){.flags = flags, .stamp = must(calloc(1, sizeof *event->stamp)), .next = events};
    events = event;
    pthread_mutex_unlock(&runtime.lock);
    return SUCCESS;
}

Status cudaEventCreate(Event **created) {
    return cudaEventCreateWithFlags(created, 0);
}

typedef enum { EVENT_READ, EVENT_RECORD, EVENT_DESTROY } EventUse;

// Handles are looked up, never trusted. `copy` gives the mark to record, and takes the event as it was found.
static bool use_event(const Event *handle, EventUse use, Event *copy) {
    pthread_mutex_lock(&runtime.lock);
    Event **link = &events;
    while (*link && *link != handle)
        link = &(*link)->next;
    Event *event = *link;
    bool found = event != NULL;
    if (event && use == EVENT_RECORD) {
        event->mark = copy->mark;
        event->steps = timeline_added();
    }
    if (event)
        *copy = *event;
    if (event && use == EVENT_DESTROY) {
        *link = event->next;
        timeline_done(timeline_add((Step){.kind = STEP_FORGET, .stamp = event->stamp}));
        free(event);
    }
    pthread_mutex_unlock(&runtime.lock);
    return found;
}

Status cudaEventDestroy(Event *handle) {
    ENTER();
    return answer(use_event(handle, EVENT_DESTROY, &(Event){0}) ? SUCCESS : refuse_event());
}

Status cudaEventRecord(Event *event, void *handle) {
    ENTER_STREAM(stream, handle);
    Event recorded;
    if (!use_event(event, EVENT_READ, &recorded))
        return refuse_event();
    recorded.mark = stream_add(stream, work_new(NULL, 0), &(Step){.kind = STEP_RECORD, .stamp = recorded.stamp});
    return answer(use_event(event, EVENT_RECORD, &recorded) ? SUCCESS : refuse_event());
}

Status cudaEventRecordWithFlags(Event *event, void *handle, unsigned flags) {
    return flags ? refuse_plainly(INVALID_VALUE) : cudaEventRecord(event, handle);
}

static Status ask_after(const Event *handle, Status (*ask)(Mark)) {
    ENTER();
    Event event;
    if (!use_event(handle, EVENT_READ, &event))
        return refuse_event();
    Status status = ask(event.mark);
    if (status == SUCCESS)
        queue_note((Step){.kind = STEP_HOST_WAITS, .stamp = event.stamp});
    return answer(status);
}

Status cudaEventSynchronize(Event *handle) {
    return ask_after(handle, mark_wait);
}

Status cudaEventQuery(Event *handle) {
    return ask_after(handle, mark_query);
}

Status cudaStreamWaitEvent(void *handle, Event *awaited, unsigned flags) {
    ENTER_STREAM(stream, handle);
    Event event;
    if (flags || !use_event(awaited, EVENT_READ, &event))
        return flags ? refuse_plainly(INVALID_VALUE) : refuse_event();
    Work *work = work_new(NULL, 0);
    *ARENA_PUSH(&work->arena, work->after, work->after_count) = event.mark;
    stream_add(stream, work, &(Step){.kind = STEP_STREAM_WAITS, .stamp = event.stamp});
    return SUCCESS;
}

Status cudaEventElapsedTime(float *milliseconds, Event *first, Event *second) {
    static atomic_bool told, told_too_early;
    ENTER();
    Event start, end;
    if (!use_event(first, EVENT_READ, &start) || !use_event(second, EVENT_READ, &end))
        return refuse_event();
    if (!start.mark.stream || !end.mark.stream)
        return refuse(INVALID_HANDLE,
                      "its %s event was never recorded. Call cudaEventRecord before and after the work, "
                      "and cudaEventSynchronize on the second event",
                      start.mark.stream ? "second" : "first");
    if ((start.flags | end.flags) & EVENT_WITHOUT_TIMING)
        return refuse(INVALID_HANDLE, "one of its events was created with cudaEventDisableTiming. Use cudaEventCreate");
    Status started = mark_query(start.mark), ended = mark_query(end.mark);
    Status status = started ? started : ended;
    if (status == NOT_READY && !atomic_exchange(&told_too_early, true)) // once, since a program may poll with it
        return refuse_plainly(status);
    if (status)
        return answer(status);
    if (!atomic_exchange(&told, true))
        record("timed_events", json_true());
    queue_catch_up(start.steps > end.steps ? start.steps : end.steps);
    return GIVE(milliseconds, (float)((double)(*end.stamp - *start.stamp) / 1e6));
}

Status cudaEventElapsedTime_v2(float *milliseconds, Event *first, Event *second) {
    return cudaEventElapsedTime(milliseconds, first, second);
}
