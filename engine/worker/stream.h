// A program's output, on its way from the job's thread to the one that sends it.
#pragma once
#include "base/text.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    Text text; // a little more than DEVICE_OUTPUT_LIMIT at most, so that a cut can be told
    size_t taken;
} Stream;

void stream_add(Stream *stream, const char *bytes, size_t length);

// Adds what is new, up to the limit. A character that has come only in part waits for its end.
void stream_take(Stream *stream, Text *news);

// Adds all that has come, and leaves the stream empty.
void stream_drain(Stream *stream, Text *all);
