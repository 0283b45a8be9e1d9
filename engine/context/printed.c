#include "context/printed.h"

#include <string.h>

// A call is taken to need one slot. Once the buffer has overflowed, about a quarter of its slots come out: on an H100,
// 8,640 lines of 65,536.
enum { SLOT_BYTES = 256, SLOTS_PER_SURVIVOR = 4 };

static void drop_front(Text *text, size_t length) {
    text->length -= length;
    memmove(text->data, text->data + length, text->length + 1);
}

static void keep_newest(Printed *printed, size_t buffer_bytes) {
    size_t count = printed->lengths.length / sizeof(size_t), kept = buffer_bytes / SLOT_BYTES / SLOTS_PER_SURVIVOR,
           bytes = 0;
    if (count <= kept)
        return;
    for (size_t i = 0, length = 0; i < count - kept; i++, bytes += length)
        memcpy(&length, printed->lengths.data + i * sizeof length, sizeof length);
    drop_front(&printed->text, bytes);
    drop_front(&printed->lengths, (count - kept) * sizeof(size_t));
    printed->lost += count - kept;
}

void printed_add(Printed *printed, const char *text, size_t length, size_t buffer_bytes) {
    text_append(&printed->text, text, length);
    text_append(&printed->lengths, (const char *)&length, sizeof length);
    if (printed->lengths.length / sizeof length > buffer_bytes / SLOT_BYTES)
        keep_newest(printed, buffer_bytes);
}

Text printed_take(Printed *printed, size_t buffer_bytes, uint64_t *lost) {
    if (printed->lost)
        keep_newest(printed, buffer_bytes);
    Text text = printed->text;
    *lost = printed->lost;
    text_free(&printed->lengths);
    *printed = (Printed){0};
    return text;
}
