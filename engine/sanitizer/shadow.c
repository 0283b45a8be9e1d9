#include "sanitizer/shadow.h"

#include "base/arena.h"
#include "base/bulk.h"

#include <sched.h>
#include <string.h>

enum { SPINS_BEFORE_YIELDING = 200, CHUNK_HEAD = 64, FIRST_CHUNK = 32 << 10, LARGEST_CHUNK = 4 << 20 };

typedef struct ShadowChunk {
    struct ShadowChunk *before;
    size_t size;
} ShadowChunk;

void shadow_wait(ShadowPage *page) {
    for (int spins = 0; atomic_load_explicit(&page->locked, memory_order_relaxed); spins++)
        if (spins >= SPINS_BEFORE_YIELDING)
            sched_yield();
}

static void *take(ShadowPool *pool, size_t size) {
    ShadowChunk *last = pool->last;
    if (!last || pool->used + size > last->size) {
        size_t next = !last ? FIRST_CHUNK : last->size < LARGEST_CHUNK ? 2 * last->size : LARGEST_CHUNK;
        *pool = (ShadowPool){must(bulk_new(next)), CHUNK_HEAD};
        *pool->last = (ShadowChunk){last, next};
    }
    pool->used += size;
    return (uint8_t *)pool->last + pool->used - size;
}

Stamp *shadow_new_plane(ShadowPage *page, Plane plane, ShadowPool *pool) {
    if (plane == PLANE_STORE && !page->stored)
        page->stored = take(pool, SHADOW_PAGE);
    page->plane_set |= (uint8_t)(1 << plane);
    return page->planes[plane] = take(pool, (SHADOW_PAGE >> page->cell_shift) * sizeof(Stamp));
}

void shadow_prepare(ShadowPage *page, unsigned shift, ShadowPool *pool) {
    unsigned finer = page->cell_shift - shift;
    page->cell_shift = (uint8_t)shift;
    for (Plane plane = 0; plane < PLANE_COUNT; plane++) {
        const Stamp *coarse = page->planes[plane];
        Stamp *fine = coarse ? shadow_new_plane(page, plane, pool) : NULL;
        for (int cell = 0; coarse && cell < SHADOW_PAGE >> shift; cell++)
            fine[cell] = coarse[cell >> finer];
    }
}

void shadow_new_groups(ShadowPage *page, Plane plane, ShadowPool *pool) {
    page->groups[plane] = take(pool, SHADOW_MOST_GROUPS * sizeof(Stamp));
}

VECTORISED void shadow_ungroup(ShadowPage *page, const uint8_t *memory, size_t size, ShadowPool *pool) {
    page->is_ungrouped = true;
    if (page->group_set && (!page->plane_set || page->cell_shift > page->group_shift))
        shadow_prepare(page, page->group_shift, pool);
    EACH_LANE_IN(plane, page->group_set) {
        const unsigned finer = page->group_shift - page->cell_shift, cells = SHADOW_GROUP << finer;
        Stamp *stamps = shadow_plane(page, plane, pool);
        for (int group = 0; group < SHADOW_PAGE / SHADOW_GROUP >> page->group_shift; group++, stamps += cells) {
            const Stamp first = page->groups[plane][group], used = first ? UINT64_MAX : 0;
            for (Stamp cell = 0; !finer && cell < SHADOW_GROUP; cell++)
                stamps[cell] = (first + cell) & used;
            for (Stamp cell = 0; finer && cell < cells; cell++)
                stamps[cell] = (first + (cell >> finer)) & used;
        }
    }
    if (page->group_set & 1U << PLANE_STORE)
        memcpy(page->stored, memory, size < SHADOW_PAGE ? size : SHADOW_PAGE);
}

void shadow_free(ShadowPool *pool) {
    while (pool->last) {
        ShadowChunk *chunk = pool->last;
        pool->last = chunk->before;
        bulk_free(chunk, chunk->size);
    }
}
