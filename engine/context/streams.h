// Streams by their handles, and host callbacks in them.
#pragma once
#include "context/queue.h"

enum { HIGHEST_PRIORITY = -5 };

// One of the two functions.
typedef struct {
    void (*plain)(void *data);
    void (*with_status)(void *handle, Status status, void *data); // this one is called after a fault too
    void *handle, *data;
} Callback;

// A stream is its own handle. NULL and 1 stand for the default stream, and 2 for that of the calling thread.
Status stream_find(Context *context, const void *handle, Stream **found);
Status stream_create(Context *context, Stream **created, unsigned flags, int priority);
Status stream_destroy(Context *context, const void *handle);
Status stream_wait(Stream *stream);
Status stream_query(Stream *stream);
Status stream_call_back(Stream *stream, Callback callback);
void streams_close(Context *context); // ends the context's threads, and frees its streams
