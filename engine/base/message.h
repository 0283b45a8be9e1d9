// The ids of errors and findings. Logic asks for the id, and never reads the words.
#pragma once

// The names are public, as a FINDING's "id".
// clang-format off
#define MESSAGE_IDS(X) \
    X(COMPILE_ERROR, "compile-error") \
    X(NO_GPU, "no-gpu") \
    X(TIME_OUT, "time-out") \
    X(TRAP, "trap") \
    X(STREAM_RACE, "stream-race") \
    X(HOST_ACCESS, "host-access")
// clang-format on

#define X(id, name) MESSAGE_##id,
typedef enum { MESSAGE_NONE, MESSAGE_IDS(X) } MessageId;
#undef X
