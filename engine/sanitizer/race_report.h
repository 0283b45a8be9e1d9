// Pairs of accesses that nothing orders, and the findings that they make.
#pragma once
#include "observe/element.h"
#include "observe/sites.h"

typedef struct {
    const Site *site;
    uint64_t block;
    uint32_t thread;
} Accessor;

// All races of two instructions, with the first as the example.
typedef struct {
    Accessor earlier, later;
    Element element;
    uint64_t count; // 0 if they were only stores that do no harm: volatile, or of the same value
    bool cut_short; // the counting was given up
} Race;

void races_report(const Launch *launch, const Site *sites, const Race *races, int count);
