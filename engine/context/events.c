#include "context/context.h"

#include <stdlib.h>

enum { EVENT_FLAGS = 7, EVENT_WITHOUT_TIMING = 2, EVENT_INTERPROCESS = 4 };

struct Event {
    unsigned flags;
    Mark mark;          // with no stream until it is recorded
    Nanoseconds *stamp; // holds its time once `steps` are placed
    uint64_t steps;
    CapturePoint point; // if it was last recorded in a capture
    struct Event *next;
};

static Status refuse_event(Context *context) {
    return context_refuse(context, INVALID_HANDLE,
                          M_("its event was never created, or is destroyed. Call cudaEventCreate before an event's "
                             "first use, and cudaEventDestroy after its last"));
}

// Without the analysis, times are estimated only from here on. The clock lets all earlier work end first, with the
// analysis too, so that the program reads the same times either way.
static void start_timing(Context *context) {
    if (atomic_exchange(&context->has_timing_events, true))
        return;
    context->times = true;
    queue_note(context, (Step){.kind = STEP_HOST_WAITS});
}

Status event_create(Context *context, Event **created, unsigned flags) {
    if (!created || flags & ~EVENT_FLAGS || (flags & EVENT_INTERPROCESS && !(flags & EVENT_WITHOUT_TIMING)))
        return context_refuse_plainly(context, INVALID_VALUE);
    if (!(flags & EVENT_WITHOUT_TIMING))
        start_timing(context);
    Event *event = *created = must(malloc(sizeof *event));
    pthread_mutex_lock(&context->lock);
    *event = (Event){.flags = flags, .stamp = must(calloc(1, sizeof *event->stamp)), .next = context->events};
    context->events = event;
    pthread_mutex_unlock(&context->lock);
    return SUCCESS;
}

typedef enum { EVENT_READ, EVENT_READ_MARK, EVENT_RECORD, EVENT_DESTROY } EventUse;

// `copy` hands over the mark and the point to record, and takes the event as it was found. Only with EVENT_READ_MARK
// has its mark a clock, which must be freed.
static bool use_event(Context *context, const Event *handle, EventUse use, Event *copy) {
    pthread_mutex_lock(&context->lock);
    Event **link = &context->events;
    while (*link && *link != handle)
        link = &(*link)->next;
    Event *event = *link;
    bool found = event != NULL;
    if (event && use == EVENT_RECORD) {
        mark_free(&event->mark);
        event->mark = mark_share(copy->mark);
        event->point = copy->point;
        event->steps = timeline_added(context);
    }
    if (use == EVENT_RECORD)
        mark_free(&copy->mark);
    if (event) {
        *copy = *event;
        copy->mark.happened = use == EVENT_READ_MARK ? vector_clock_share(event->mark.happened) : (VectorClock){0};
    }
    if (event && use == EVENT_DESTROY) {
        *link = event->next;
        timeline_done(context, timeline_add(context, (Step){.kind = STEP_FORGET, .stamp = event->stamp}));
        mark_free(&event->mark);
        free(event);
    }
    pthread_mutex_unlock(&context->lock);
    return found;
}

Status event_destroy(Context *context, Event *handle) {
    return use_event(context, handle, EVENT_DESTROY, &(Event){0}) ? SUCCESS : refuse_event(context);
}

Status event_check(Context *context, const Event *handle) {
    return use_event(context, handle, EVENT_READ, &(Event){0}) ? SUCCESS : refuse_event(context);
}

static Status add_node(Stream *stream, NodeType type, Event *event) {
    if (!stream->capture)
        return context_refuse(stream->context, INVALID_VALUE,
                              M_("its flag is only for a stream that is being captured"));
    capture_add(stream, (NodeAction){.type = type, .event = event});
    return SUCCESS;
}

Status event_record(Event *handle, Stream *stream, bool external) {
    Context *context = stream->context;
    Event recorded;
    if (!use_event(context, handle, stream->capture && !external ? EVENT_READ_MARK : EVENT_READ, &recorded))
        return refuse_event(context);
    if (external)
        return add_node(stream, NODE_RECORD, handle);
    CaptureState state = {0};
    if (stream->capture)
        capture_state(stream, &state);
    else
        recorded.mark =
            stream_enqueue_marked(stream, work_new(NULL, 0), &(Step){.kind = STEP_RECORD, .stamp = recorded.stamp});
    recorded.point = state.point;
    return use_event(context, handle, EVENT_RECORD, &recorded) ? SUCCESS : refuse_event(context);
}

static Status ask_after(Context *context, const Event *handle, Status (*ask)(Context *, Mark)) {
    Event event;
    if (!use_event(context, handle, EVENT_READ_MARK, &event))
        return refuse_event(context);
    Status status = capture_forbid_event(context, event.point);
    status = status ? status : ask(context, mark_share(event.mark));
    mark_free(&event.mark);
    if (status == SUCCESS) {
        queue_note(context, (Step){.kind = STEP_HOST_WAITS, .stamp = event.stamp});
        pools_note_wait(context);
    }
    return status;
}

Status event_wait(Context *context, const Event *handle) {
    return ask_after(context, handle, mark_wait);
}

Status event_query(Context *context, const Event *handle) {
    return ask_after(context, handle, mark_query);
}

Status event_await_in(Event *handle, Stream *stream, bool external) {
    Context *context = stream->context;
    Event event;
    if (!use_event(context, handle, EVENT_READ_MARK, &event))
        return refuse_event(context);
    if (external || event.point.id || stream->capture)
        mark_free(&event.mark);
    if (external)
        return add_node(stream, NODE_WAIT, handle);
    if (event.point.id || stream->capture)
        return event.point.id || event.mark.stream ? capture_await(stream, event.point) : SUCCESS;
    stream_await(stream, event.mark, event.stamp, false);
    return SUCCESS;
}

static Status query_mark(Context *context, const Event *handle) {
    Event event;
    return use_event(context, handle, EVENT_READ_MARK, &event) ? mark_query(context, event.mark)
                                                               : refuse_event(context);
}

Status event_elapsed(Context *context, const Event *first, const Event *second, float *milliseconds) {
    Event start, end;
    if (!use_event(context, first, EVENT_READ, &start) || !use_event(context, second, EVENT_READ, &end))
        return refuse_event(context);
    if (start.point.id || end.point.id)
        return capture_forbid_event(context, start.point.id ? start.point : end.point);
    if (!start.mark.stream || !end.mark.stream)
        return context_refuse(context, INVALID_HANDLE,
                              start.mark.stream
                                  ? M_("its second event was never recorded. Call cudaEventRecord before and after the "
                                       "work, and cudaEventSynchronize on the second event")
                                  : M_("its first event was never recorded. Call cudaEventRecord before and after the "
                                       "work, and cudaEventSynchronize on the second event"));
    if ((start.flags | end.flags) & EVENT_WITHOUT_TIMING)
        return context_refuse(context, INVALID_HANDLE,
                              M_("one of its events was created with cudaEventDisableTiming. Use cudaEventCreate"));
    Status started = query_mark(context, first), ended = query_mark(context, second);
    Status status = started ? started : ended;
    if (status == NOT_READY &&
        !atomic_exchange(&context->told_too_early, true)) // once, since a program may poll with it
        return context_refuse_plainly(context, status);
    if (status)
        return status;
    if (!atomic_exchange(&context->told_of_events, true))
        context_record(context, "timed_events", json_true());
    queue_catch_up(context, start.steps > end.steps ? start.steps : end.steps);
    *milliseconds = (float)((double)(*end.stamp - *start.stamp) / 1e6);
    return SUCCESS;
}
