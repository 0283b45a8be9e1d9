// Streams by their handles, and host callbacks in them.
#pragma once
#include "context/queue.h"

enum { HIGHEST_PRIORITY = -5 };
enum { LEGACY_HANDLE = 1, PER_THREAD_HANDLE = 2 };

// One of the two functions.
typedef struct {
    void (*plain)(void *data);
    void (*with_status)(void *handle, Status status, void *data); // this one is called after a fault too
    void *handle, *data;
} Callback;

// A stream is its own handle. NULL and 1 stand for the default stream, and 2 for that of the calling thread.
// The first is for issuing work or waiting for it, which a capture may forbid.
Status stream_find(Context *context, const void *handle, Stream **found);
extern _Thread_local bool streams_call_is_per_thread; // so in this one call, NULL names the thread's own stream
Status stream_look_up(Context *context, const void *handle, Stream **found);
Stream *stream_branch(Stream *stream, int index); // where one branch of its graphs runs
Status stream_create(Context *context, Stream **created, unsigned flags, int priority);
Status stream_destroy(Context *context, const void *handle);
Status stream_wait(Stream *stream);
Status stream_query(Stream *stream);
Status stream_call_back(Stream *stream, Callback callback);
bool stream_is_calling_back(void);    // on this thread, which may then make no CUDA call
void streams_reset(Context *context); // destroys those that the program has created
void streams_close(Context *context); // ends the context's threads, and frees its streams
