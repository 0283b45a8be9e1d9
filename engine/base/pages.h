// Large arrays are first touched many times faster in huge pages, which most systems give only to those who ask.
#pragma once
#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

static inline void pages_prefer_huge(void *start, uint64_t size) {
    uint64_t lead = -(uintptr_t)start % HUGE_PAGE_BYTES;
    if (size >= lead + HUGE_PAGE_BYTES)
        madvise((char *)start + lead, (size - lead) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}

// For a mapping of its own of which little will be touched.
static inline void pages_prefer_small(void *start, uint64_t size) {
    if (size >= HUGE_PAGE_BYTES)
        madvise(start, size, MADV_NOHUGEPAGE);
}
