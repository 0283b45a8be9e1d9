#include "capture/budget.h"

// Half of the first may go to what a replay could make again: see captures_room. Below the second nothing is left out.
enum { ALLOWANCE_BYTES = 16 << 20, LEAST_BYTES = 64 << 20 };

static bool *is_counted(Budget *budget, const Blob *piece) {
    return table_get(&budget->is_counted, piece->hash, sizeof(bool));
}

bool budget_take(Budget *budget, uint64_t memory, const Blob *piece, bool is_there) {
    uint64_t needed = budget->spent + piece->size;
    if (*is_counted(budget, piece))
        return true;
    if (needed > LEAST_BYTES && needed > memory + ALLOWANCE_BYTES + budget->extra)
        return false;
    budget->spent = needed;
    *ARENA_PUSH(&budget->arena, budget->entries, budget->entry_count) = (BudgetEntry){*piece, is_there};
    return *is_counted(budget, piece) = true;
}

void budget_settle(Budget *budget) {
    arena_free(&budget->arena);
    budget->entries = NULL;
    budget->entry_count = 0;
}

uint64_t budget_refund(Budget *budget, const char *folder) {
    uint64_t removed = 0;
    for (int i = 0; i < budget->entry_count; i++) {
        const Blob *piece = &budget->entries[i].piece;
        *is_counted(budget, piece) = false;
        budget->spent -= piece->size;
        if (budget->entries[i].was_there)
            continue;
        blob_remove_piece(folder, piece);
        removed += piece->size;
    }
    budget_settle(budget);
    return removed;
}

void budget_free(Budget *budget) {
    budget_settle(budget);
    table_free(&budget->is_counted);
}
