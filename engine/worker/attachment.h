// The three streams of a program that `exec` runs at the far end of a link. The program has one end of each pipe, and
// the worker's main thread passes on what goes through the other. Nothing here waits.
#pragma once
#include "base/json.h"

#include <poll.h>

enum { STREAM_COUNT = 3 };

// A zeroed one is closed.
typedef struct {
    bool is_open;
    int programs[STREAM_COUNT], ours[STREAM_COUNT]; // by descriptor in the program; -1 once it is closed
    Text input;                                     // that has come, and is not in the pipe yet
    bool awaits_input;                              // it has asked for more
} Attachment;

bool attachment_open(Attachment *attachment, Error *error);
void attachment_close(Attachment *attachment);

void attachment_watch(const Attachment *attachment, struct pollfd watched[STREAM_COUNT]);
void attachment_take_input(Attachment *attachment, const json_t *request); // one with no bytes ends the input

// The next "printed" or "wants-input" event, or NULL.
json_t *attachment_next_event(Attachment *attachment);
