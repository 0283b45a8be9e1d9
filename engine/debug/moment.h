// When, and who: a moment of a launch, and the thread in focus.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// A group is the blocks that run together: one block, a cluster, or the grid of a cooperative launch. Just before step
// n of a group the time is 2n, and just after it 2n + 1. A step is one instruction of one warp.
typedef struct {
    uint64_t group, time;
} Moment;

static inline bool moment_is_before(Moment a, Moment b) {
    return a.group != b.group ? a.group < b.group : a.time < b.time;
}

static inline bool moment_is(Moment a, Moment b) {
    return a.group == b.group && a.time == b.time;
}

typedef struct {
    uint64_t block;
    uint32_t thread;
} Focus;

static inline bool focus_is(Focus a, Focus b) {
    return a.block == b.block && a.thread == b.thread;
}
