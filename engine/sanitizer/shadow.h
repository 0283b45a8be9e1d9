// Who has last touched each piece of memory. A page has a plane of stamps for each kind of access that it has seen, and
// a stamp for each cell. Its cells are as wide as the narrowest access to it so far.
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SHADOW_PAGE_SHIFT = 10, SHADOW_PAGE = 1 << SHADOW_PAGE_SHIFT };

// Of any number of loads, or of atomics, two are kept: the last, and one that is not ordered with it.
typedef enum { PLANE_STORE, PLANE_LOAD, PLANE_OTHER_LOAD, PLANE_ATOMIC, PLANE_OTHER_ATOMIC, PLANE_COUNT } Plane;

// From the top: the block, the time on its clock, the instruction's site, the thread. 0 for no access.
typedef uint64_t Stamp;

typedef struct {
    atomic_bool locked;
    uint8_t cell_shift;
    uint8_t plane_set; // a bit for each that it has; 0 while it is not in use
    Stamp *planes[PLANE_COUNT];
    uint8_t *stored; // what the stores of PLANE_STORE wrote
} ShadowPage;

// The memory that one core makes planes of. Other cores use those too, so it is kept until the grid ends.
typedef struct {
    struct ShadowChunk *last;
    size_t used;
} ShadowPool;

void shadow_wait(ShadowPage *page);
static inline void shadow_lock(ShadowPage *page) {
    while (atomic_exchange_explicit(&page->locked, true, memory_order_acquire))
        shadow_wait(page);
}
static inline void shadow_unlock(ShadowPage *page) {
    atomic_store_explicit(&page->locked, false, memory_order_release);
}

// Makes the page fit for accesses of 1 << `shift` bytes.
void shadow_prepare(ShadowPage *page, unsigned shift, ShadowPool *pool);
Stamp *shadow_new_plane(ShadowPage *page, Plane plane, ShadowPool *pool) __attribute__((returns_nonnull));
void shadow_free(ShadowPool *pool);

static inline Stamp *shadow_plane(ShadowPage *page, Plane plane, ShadowPool *pool) {
    return page->planes[plane] ? page->planes[plane] : shadow_new_plane(page, plane, pool);
}
