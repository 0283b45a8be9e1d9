// The bytes of global memory that a whole launch, or a copy, has read and written: to hold against other work that
// nothing orders with it.
#pragma once
#include "base/table.h"
#include "sim/access.h"

enum { TOUCH_PAGE = 1024, TOUCH_KINDS = ACCESS_ATOMIC + 1 };

// The first instruction that made an access of some kind to a page.
typedef struct {
    const char *file; // NULL for a copy
    int line;
    unsigned element_size;
} TouchPlace;

typedef struct {
    uint64_t address;
    uint64_t bits[TOUCH_KINDS][TOUCH_PAGE / 64];
    TouchPlace places[TOUCH_KINDS];
} TouchPage;

// A zeroed Touches is empty.
typedef struct Touches {
    Table table;
    TouchPage **pages;
    int page_count;
} Touches;

void touches_add(Touches *touches, Access access, uint64_t address, uint64_t size, TouchPlace place);
void touches_free(Touches *touches);

// Bytes that one writes and the other reads, or that only one of them updates atomically.
typedef struct {
    uint64_t bytes, address; // how many, and the first
    Access accesses[2];
    TouchPlace places[2];
} Overlap;

Overlap touches_overlap(const Touches *first, const Touches *second);
