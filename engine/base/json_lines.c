#include "base/json_lines.h"

#include "base/arena.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

void inbox_fill(Inbox *inbox) {
    char chunk[65536];
    ssize_t got = read(inbox->descriptor, chunk, sizeof chunk);
    if (got > 0)
        text_append(&inbox->pending, chunk, (size_t)got);
    if (got == 0 || (got < 0 && errno != EINTR) || inbox->pending.length > LONGEST_MESSAGE)
        inbox->closed = true;
}

size_t inbox_line(const Inbox *inbox) {
    const Text *pending = &inbox->pending;
    const char *newline = pending->length ? memchr(pending->data, '\n', pending->length) : NULL;
    return newline ? (size_t)(newline - pending->data) + 1 : inbox->closed ? pending->length : 0;
}

void inbox_drop(Inbox *inbox, size_t length) {
    inbox->pending.length -= length;
    memmove(inbox->pending.data, inbox->pending.data + length, inbox->pending.length + 1);
}

bool inbox_take(Inbox *inbox, json_t **message) {
    size_t length = inbox_line(inbox);
    if (!length)
        return false;
    *message = json_loadb(inbox->pending.data, length, 0, NULL);
    inbox_drop(inbox, length);
    return true;
}

void message_add(Text *lines, json_t *message) {
    char *line = must(json_dumps(message, JSON_COMPACT | JSON_ENSURE_ASCII));
    json_decref(message);
    text_add(lines, line);
    text_add(lines, "\n");
    free(line);
}

bool message_send(int descriptor, json_t *message) {
    Text line = {0};
    message_add(&line, message);
    size_t length = line.length, sent = 0;
    while (sent < length) {
        ssize_t written = write(descriptor, line.data + sent, length - sent);
        if (written < 0 && errno != EINTR)
            break;
        sent += written > 0 ? (size_t)written : 0;
    }
    text_free(&line);
    return sent == length;
}
