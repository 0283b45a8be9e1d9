// JSON over a pipe, one value a line.
#pragma once
#include "base/json.h"

enum { LONGEST_MESSAGE = 16 << 20 };

typedef struct {
    int descriptor;
    Text pending;
    bool closed; // the other side has gone, or has sent a line beyond the limit
} Inbox;

// Reads once; call it when poll says that there is something.
void inbox_fill(Inbox *inbox);

// Takes the next whole line, if there is one. `message` is NULL for a line that is no JSON.
bool inbox_take(Inbox *inbox, json_t **message);

size_t inbox_line(const Inbox *inbox); // the length of the next whole line, or 0
void inbox_drop(Inbox *inbox, size_t length);

// Both make one line of the message, and release it.
bool message_send(int descriptor, json_t *message);
void message_add(Text *lines, json_t *message);
