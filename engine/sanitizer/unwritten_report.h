// The findings that reads of garbage make, and when they count.
#pragma once
#include "observe/observers.h"
#include "sanitizer/memory_taint.h"

// Of one grid. Set the first two in a zeroed one.
typedef struct {
    const Launch *launch;
    struct Garbage *garbage; // NULL if every store to global memory is a use
    _Atomic int mark;        // 0 until it is needed
    Findings certain, deferred;
    uint16_t inherits;
    bool is_whole;
    bool steers, is_shown; // garbage from global memory has decided what threads do; or it is out of sight
} UnwrittenReport;

int unwritten_mark(UnwrittenReport *report);
void unwritten_take(UnwrittenReport *report, const MemoryTaint *core); // for one core at a time
void unwritten_finish(UnwrittenReport *report, bool counts);           // and frees it
