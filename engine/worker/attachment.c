#include "worker/attachment.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static void close_end(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

bool attachment_open(Attachment *attachment, Error *error) {
    *attachment = (Attachment){.is_open = true, .programs = {-1, -1, -1}, .ours = {-1, -1, -1}};
    for (int stream = 0, ends[2]; stream < STREAM_COUNT; stream++) {
        if (pipe2(ends, O_CLOEXEC) != 0)
            return FAIL(error, ERROR_UNAVAILABLE, "cannot make a pipe: %s", strerror(errno));
        attachment->programs[stream] = ends[stream != STDIN_FILENO];
        attachment->ours[stream] = ends[stream == STDIN_FILENO];
        fcntl(attachment->ours[stream], F_SETFL, O_NONBLOCK);
    }
    return true;
}

void attachment_close(Attachment *attachment) {
    for (int stream = 0; attachment->is_open && stream < STREAM_COUNT; stream++) {
        close_end(&attachment->programs[stream]);
        close_end(&attachment->ours[stream]);
    }
    text_free(&attachment->input);
    *attachment = (Attachment){0};
}

void attachment_watch(const Attachment *attachment, struct pollfd watched[STREAM_COUNT]) {
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        bool is_input = stream == STDIN_FILENO;
        bool waits = attachment->is_open && !(is_input && attachment->awaits_input);
        watched[stream] = (struct pollfd){waits ? attachment->ours[stream] : -1, is_input ? POLLOUT : POLLIN, 0};
    }
}

void attachment_take_input(Attachment *attachment, const json_t *request) {
    if (!attachment->awaits_input)
        return;
    attachment->awaits_input = false;
    json_add_bytes(json_object_get(request, "bytes"), &attachment->input);
    if (!attachment->input.length)
        close_end(&attachment->ours[STDIN_FILENO]);
}

// More is asked for only when the pipe has taken all, so an endless input costs no memory.
static bool wants_input(Attachment *attachment) {
    Text *input = &attachment->input;
    int descriptor = attachment->ours[STDIN_FILENO];
    if (descriptor < 0 || attachment->awaits_input)
        return false;
    ssize_t written = input->length ? write(descriptor, input->data, input->length) : 0;
    if (written > 0) {
        input->length -= (size_t)written;
        memmove(input->data, input->data + written, input->length);
    }
    return attachment->awaits_input = !input->length;
}

json_t *attachment_next_event(Attachment *attachment) {
    char bytes[1 << 16];
    if (attachment->is_open && wants_input(attachment))
        return json_pack("{ss}", "event", "wants-input");
    for (int stream = STDERR_FILENO; attachment->is_open && stream >= STDOUT_FILENO; stream--) {
        ssize_t got = read(attachment->ours[stream], bytes, sizeof bytes);
        if (got > 0)
            return json_pack("{ss si so}", "event", "printed", "stream", stream, "bytes",
                             json_of_bytes(bytes, (size_t)got));
    }
    return NULL;
}
