// A part of the GPU on the modelled clock: a copy engine, or the SMs. Work that is booked first keeps its place, and
// later work takes what is left, gaps included.
#pragma once
#include <stdint.h>

// Whole numbers, so that the time between two events does not depend on when they are.
typedef int64_t Nanoseconds;

enum { WHOLE_SHARE = 1024, MOST_PERIODS = 512 };

typedef struct {
    Nanoseconds start, end;
} Span;

// A zeroed one is free at all times.
typedef struct {
    struct {
        Nanoseconds end; // it begins where the one before ends
        int used;
    } periods[MOST_PERIODS];
    int count;
} Resource;

// All of it, in one piece.
Span resource_take(Resource *resource, Nanoseconds ready, Nanoseconds length);

// Work that would take `length` with `share` of it, and takes longer while less than that is free.
Span resource_share(Resource *resource, Nanoseconds ready, Nanoseconds length, int share);

// No work will be ready before `now` any more.
void resource_forget(Resource *resource, Nanoseconds now);
