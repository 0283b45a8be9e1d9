// Pairs of accesses that nothing orders, and the findings that they make.
#pragma once
#include "observe/place.h"
#include "observe/sites.h"

typedef struct {
    const Site *site;
    uint64_t block;
    uint32_t thread;
} Party;

// All clashes of two instructions, with the first as the example.
typedef struct {
    Party earlier, later;
    Place place;
    uint64_t count; // 0 if they were only stores that do no harm: volatile, or of the same value
    bool cut_short; // the counting was given up
} Clash;

void races_report(const Launch *launch, const Site *sites, const Clash *clashes, int count);
