// Which allocations a launch can reach with some kind of access, judged by where the pointers come from. One that is
// only read, or only updated by atomics, has no races and needs no record.
#pragma once
#include "sim/machine.h"

typedef struct {
    bool any; // some pointer comes from memory or from a caller
    uint64_t *allocations;
    int count;
} Targets;

// An atomic that is one only within its block counts as plain.
typedef enum { TARGETS_OF_WRITES, TARGETS_OF_PLAIN_ACCESSES, TARGETS_OF_READ_ONLY_LOADS } TargetKind;

Targets targets_find(Arena *arena, const Launch *launch, TargetKind kind);
bool targets_hold(const Targets *targets, uint64_t allocation);
