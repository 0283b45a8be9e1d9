// How a program uses the device, for a grade: the memory that it holds, and its waits.
#pragma once
#include "context/memory.h"

typedef struct {
    uint64_t most_device_bytes, most_pinned_bytes, waits_between_launches, timed_waits;
    VectorClock knew; // the host, when it last read a clock
    bool has_read_clock;
    VectorClock last_launch; // with its end
} Usage;

void usage_note_memory(Context *context); // after it has grown
void usage_note_launch(Context *context, VectorClock launch);
void usage_note_clock(Context *context); // the host reads one
uint64_t usage_bytes_from(Context *context, Origin origin);
