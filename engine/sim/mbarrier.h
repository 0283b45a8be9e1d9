// An mbarrier is its 8 bytes of shared memory. A phase ends when no arrival and no byte is awaited any more.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// The state, from the lowest bit: the arrivals awaited, those that each phase expects, the bytes awaited, the phase.
// An update has the same fields: the arrivals made, those no longer to be expected, and the change in the bytes.
enum { MBARRIER_COUNT_BITS = 20, MBARRIER_BYTES_SHIFT = 40, MBARRIER_PHASE_SHIFT = 63 };

static inline bool mbarrier_phase(uint64_t state) {
    return state >> MBARRIER_PHASE_SHIFT;
}

static inline uint64_t mbarrier_after(uint64_t state, uint64_t update) {
    const uint64_t count = (1U << MBARRIER_COUNT_BITS) - 1, phase = 1ULL << MBARRIER_PHASE_SHIFT;
    uint64_t awaited = (state - update) & count,
             expected = ((state >> MBARRIER_COUNT_BITS) - (update >> MBARRIER_COUNT_BITS)) & count,
             bytes =
                 ((state >> MBARRIER_BYTES_SHIFT) + (update >> MBARRIER_BYTES_SHIFT)) << MBARRIER_BYTES_SHIFT & ~phase;
    bool ends = !awaited && !bytes;
    return ((state & phase) ^ (ends ? phase : 0)) | bytes | expected << MBARRIER_COUNT_BITS |
           (ends ? expected : awaited);
}

static inline uint64_t mbarrier_update(uint32_t arrivals, uint32_t dropped, uint32_t bytes) {
    const uint64_t count = (1U << MBARRIER_COUNT_BITS) - 1;
    return (arrivals & count) | (dropped & count) << MBARRIER_COUNT_BITS | (uint64_t)bytes << MBARRIER_BYTES_SHIFT;
}
