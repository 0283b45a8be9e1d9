// Who has last touched each piece of memory. A page has a plane of stamps for each kind of access that it has seen, and
// a stamp for each cell. Its cells are as wide as the narrowest access to it so far.
//
// Most pages only ever see eight lanes at a time on eight aligned cells. Until anything else comes, such a page has one
// stamp for each group of eight, that of its first lane, and what was stored is in the memory itself.
#pragma once
#include "sim/lanes.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SHADOW_PAGE_SHIFT = 10,
    SHADOW_PAGE = 1 << SHADOW_PAGE_SHIFT,
    SHADOW_GROUP = 8,
    SHADOW_MOST_GROUPS = SHADOW_PAGE / SHADOW_GROUP / 4
};

// Of any number of loads, or of atomics, two are kept: the last, and one that is not ordered with it.
typedef enum { PLANE_STORE, PLANE_LOAD, PLANE_OTHER_LOAD, PLANE_ATOMIC, PLANE_OTHER_ATOMIC, PLANE_COUNT } Plane;

// From the top: the block, the time on its clock, the instruction's site, the thread. 0 for no access.
typedef uint64_t Stamp;

typedef struct {
    atomic_bool locked;
    uint8_t cell_shift;
    uint8_t plane_set; // a bit for each that it has; 0 while it is not in use
    bool is_ungrouped;
    uint8_t group_set, group_shift; // as plane_set and cell_shift, for the first two planes while it is in groups
    Stamp *groups[PLANE_LOAD + 1];
    Stamp *planes[PLANE_COUNT];
    uint8_t *stored; // what the stores of PLANE_STORE wrote
} ShadowPage;

// The memory that one core makes planes of. Other cores use those too, so it is kept until the grid ends.
typedef struct {
    struct ShadowChunk *last;
    size_t used;
} ShadowPool;

void shadow_wait(ShadowPage *page);
ALWAYS_INLINE void shadow_lock(ShadowPage *page) {
    while (atomic_exchange_explicit(&page->locked, true, memory_order_acquire))
        shadow_wait(page);
}
static inline void shadow_unlock(ShadowPage *page) {
    atomic_store_explicit(&page->locked, false, memory_order_release);
}

// Makes the page fit for accesses of 1 << `shift` bytes.
void shadow_prepare(ShadowPage *page, unsigned shift, ShadowPool *pool);
Stamp *shadow_new_plane(ShadowPage *page, Plane plane, ShadowPool *pool) __attribute__((returns_nonnull));
void shadow_new_groups(ShadowPage *page, Plane plane, ShadowPool *pool);
void shadow_ungroup(ShadowPage *page, const uint8_t *memory, size_t size, ShadowPool *pool); // what the page stands for

// For a page whose stamps no longer matter.
static inline void shadow_regroup(ShadowPage *page) {
    page->is_ungrouped = false;
    page->group_set = 0;
}

void shadow_free(ShadowPool *pool);

static inline Stamp *shadow_plane(ShadowPage *page, Plane plane, ShadowPool *pool) {
    return page->planes[plane] ? page->planes[plane] : shadow_new_plane(page, plane, pool);
}
