// How long work reports its progress and is told to stop, across threads.
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

// The constant, its name in the worker's protocol, and its words.
// clang-format off
#define PHASES(X) \
    X(STARTING, "starting", M_("starting")) \
    X(COMPILING, "compiling", M_("compiling")) \
    X(NVCC, "nvcc", M_("compiling with nvcc")) \
    X(BUILDING, "building", M_("building")) \
    X(BUILDING_AFRESH, "building-afresh", M_("building with nvcc")) \
    X(INPUT, "input", M_("making the input")) \
    X(REFERENCE, "reference", M_("computing the reference")) \
    X(COPYING, "copying", M_("copying")) \
    X(RUNNING, "running", M_("running")) \
    X(CHECKING, "checking", M_("checking")) \
    X(TIMING, "timing", M_("timing")) \
    X(DISASSEMBLING, "disassembling", M_("disassembling")) \
    X(SANITIZER, "sanitizer", M_("running compute-sanitizer"))
// clang-format on

#define X(id, name, words) PHASE_##id,
typedef enum { PHASE_NONE, PHASES(X) } Phase;
#undef X

const char *phase_name(Phase phase);
Phase phase_named(const char *name);
const char *phase_words(Phase phase); // PHASE_NONE has those of PHASE_RUNNING

typedef struct {
    atomic_bool stop;
    _Atomic Phase phase;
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

static inline void control_begin(Control *control, Phase phase, uint64_t total) {
    control->done = 0;
    control->total = total;
    control->phase = phase;
}
