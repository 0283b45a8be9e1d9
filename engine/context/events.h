// Events. Their times are those of the modelled clock. A handle is looked up, never trusted.
#pragma once
#include "context/queue.h"

typedef struct Event Event;

Status event_create(Context *context, Event **created, unsigned flags);
Status event_destroy(Context *context, Event *handle);
Status event_check(Context *context, const Event *handle);
Status event_wait(Context *context, const Event *handle);
Status event_query(Context *context, const Event *handle);
Status event_elapsed(Context *context, const Event *first, const Event *second, float *milliseconds);

// With the second, the stream's later work waits for the event. In a capture both only order its nodes, unless they are
// `external`: then they become nodes themselves.
Status event_record(Event *handle, Stream *stream, bool external);
Status event_await_in(Event *handle, Stream *stream, bool external);
