// Copies and memsets in a stream. A synchronous one waits where CUDA's does.
#pragma once
#include "context/queue.h"
#include "context/transfer.h"

// `height` rows of `width` bytes.
static inline Move move_of_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                                size_t height) {
    return (Move){.to = {.pointer = to, .pitch = to_pitch},
                  .from = {.pointer = from, .pitch = from_pitch},
                  .width = width,
                  .height = height};
}

Status stream_copy(Stream *stream, Move move, int kind, bool asynchronous); // `kind` is a cudaMemcpyKind
Status stream_set(Stream *stream, void *to, size_t pitch, int value, size_t width, size_t height, bool asynchronous);
Status stream_fill(Stream *stream, Move move, bool asynchronous); // a memset with any `value_size`
