// Why a race does harm, and the cure that fits the code around it.
#pragma once
#include "sanitizer/race_report.h"

// If one of the two is a load, it is the first.
typedef struct {
    Accessor first, second;
    bool in_shared;
    bool loses_updates; // several threads both read the word and write it
} RacingPair;

void race_advise(Finding *finding, const Launch *launch, RacingPair pair);
void race_advise_acquire(Finding *finding, const Launch *launch, Order order);

bool kernel_has_signals(const Launch *launch); // its threads act on what an atomic or a volatile load tells them
