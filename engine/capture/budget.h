// Keeps the captures of one run within one copy of its memory. A piece counts once, even if another run
// has stored it, so that each run of a program keeps the same launches.
#pragma once
#include "base/table.h"
#include "capture/blob.h"

typedef struct {
    Blob piece;
    bool was_there;
} BudgetEntry;

// A zeroed one is ready for use.
typedef struct {
    Arena arena;
    Table is_counted; // by a piece's hash
    uint64_t spent;
    uint64_t extra;       // that it has beyond the rule
    BudgetEntry *entries; // of the capture under way
    int entry_count;
} Budget;

bool budget_take(Budget *budget, uint64_t memory, const Blob *piece, bool is_there); // false if it does not fit

// One of these ends each capture. The second removes the pieces that it has added, and yields their bytes.
void budget_settle(Budget *budget);
uint64_t budget_refund(Budget *budget, const char *folder);

void budget_free(Budget *budget);
