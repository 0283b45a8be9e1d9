// Pairs of accesses that nothing orders, and the findings that they make.
#pragma once
#include "observe/element.h"
#include "observe/sites.h"
#include "sim/indexing.h"

typedef struct {
    const Site *site;
    uint64_t block;
    uint32_t thread;
} Accessor;

static inline bool in_same_warp(Accessor a, Accessor b) {
    return a.block == b.block && a.thread / WARP_SIZE == b.thread / WARP_SIZE;
}

typedef enum {
    ORDER_HOLDS,
    ORDER_NONE,
    ORDER_LACKS_ACQUIRE, // the writer has fenced and signalled, and a plain load follows the signal with no fence
    ORDER_LACKS_ACQUIRE_HARMLESSLY, // the same, where no cache can hold an old value
} Order;

// All races of two instructions, with the first as the example.
typedef struct {
    Accessor earlier, later;
    Element element;
    uint64_t count; // 0 if they were only stores that do no harm: volatile, or of the same value
    Order order;
    bool cut_short;    // the counting was given up
    Indexing indexing; // of the later access, in a pitched allocation
} Race;

void races_report(const Launch *launch, const Race *races, int count);
