// How long work reports its progress and is told to stop, across threads.
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

typedef struct {
    atomic_bool stop;
    _Atomic(const char *) phase;  // "compiling", "running"…
    _Atomic uint64_t done, total; // within the phase; a total of 0 means that there is no telling
    _Atomic double kernels_since; // when the kernels now on the device were started; 0 while there are none
    _Atomic uint64_t launches;    // that have ended
} Control;

static inline double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// How long simulated kernels may go with no block finishing. A single block may have all of the data to go through.
enum { STALL_SECONDS = 10, STALL_BYTES_PER_SECOND = 2 << 20 };

static inline double stall_seconds(uint64_t bytes) {
    uint64_t seconds = bytes / STALL_BYTES_PER_SECOND;
    return seconds > STALL_SECONDS ? (double)seconds : STALL_SECONDS;
}

static inline bool control_stopped(const Control *control) {
    return atomic_load_explicit(&control->stop, memory_order_relaxed);
}

static inline void control_begin(Control *control, const char *phase, uint64_t total) {
    control->done = 0;
    control->total = total;
    control->phase = phase;
}
