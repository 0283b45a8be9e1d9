#include "worker/stream.h"

#include "device/device.h"

void stream_add(Stream *stream, const char *bytes, size_t length) {
    pthread_mutex_lock(&stream->lock);
    size_t room = DEVICE_OUTPUT_LIMIT + 1 - stream->text.length;
    text_append(&stream->text, bytes, length < room ? length : room);
    pthread_mutex_unlock(&stream->lock);
}

static size_t whole_characters(const char *bytes, size_t length) {
    for (size_t back = 1; back <= 3 && back <= length; back++) {
        unsigned char byte = (unsigned char)bytes[length - back];
        if ((byte & 0xc0) != 0x80)
            return back < (size_t)(byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1) ? length - back : length;
    }
    return length;
}

void stream_take(Stream *stream, Text *news) {
    pthread_mutex_lock(&stream->lock);
    const char *start = text_string(&stream->text) + stream->taken;
    size_t end = stream->text.length < DEVICE_OUTPUT_LIMIT ? stream->text.length : DEVICE_OUTPUT_LIMIT;
    size_t length = whole_characters(start, end - stream->taken);
    text_append(news, start, length);
    stream->taken += length;
    pthread_mutex_unlock(&stream->lock);
}

void stream_drain(Stream *stream, Text *all) {
    pthread_mutex_lock(&stream->lock);
    text_append(all, text_string(&stream->text), stream->text.length);
    text_free(&stream->text);
    stream->taken = 0;
    pthread_mutex_unlock(&stream->lock);
}
