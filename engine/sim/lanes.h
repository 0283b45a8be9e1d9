// Loops over a warp's lanes, written so that the C compiler turns them into vector instructions.
#pragma once
#include "base/vectorised.h"
#include "device/limits.h"

#define ALL_LANES 0xffffffffU
#define ALWAYS_INLINE static inline __attribute__((always_inline))

#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 8")
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): `lane` is being declared
#define EACH_LANE(lane) for (int lane = 0; lane < WARP_SIZE; lane++)
#define ALL_AT_ONCE(lane) INDEPENDENT EACH_LANE(lane) // no lane may read what another writes
#define ONE_BY_ONE(lane) _Pragma("GCC unroll 8") EACH_LANE(lane)
#define EACH_EIGHT(lane) _Pragma("GCC unroll 4") for (size_t lane = 0; lane < WARP_SIZE; lane += EIGHT)
#define EACH_LANE_IN(lane, mask)                                                                                       \
    for (uint32_t lane##_left = (mask), lane = 0; lane##_left && (lane = (uint32_t)__builtin_ctz(lane##_left), true);  \
         lane##_left &= lane##_left - 1)
// NOLINTEND(bugprone-macro-parentheses)

// A vector register's worth of lanes, at any word of memory.
enum { EIGHT = 8 };
typedef uint32_t Eight __attribute__((vector_size(EIGHT * sizeof(uint32_t)), aligned(4), may_alias));

ALWAYS_INLINE bool any_of_eight(const Eight *words) {
    typedef uint64_t Four __attribute__((vector_size(sizeof(Eight))));
    const Four four = (Four)*words;
    return four[0] | four[1] | four[2] | four[3];
}

#define FOUR_BITS(from) 1U << (from), 2U << (from), 4U << (from), 8U << (from)
#define LANE_BITS                                                                                                      \
    {                                                                                                                  \
        FOUR_BITS(0), FOUR_BITS(4), FOUR_BITS(8), FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24),          \
            FOUR_BITS(28)                                                                                              \
    }
static const uint32_t lane_bits_32[WARP_SIZE] = LANE_BITS;
static const uint64_t lane_bits_64[WARP_SIZE] = LANE_BITS;

// All ones for a lane of the mask, and else 0.
ALWAYS_INLINE uint32_t in_mask_32(uint32_t mask, int lane) {
    return 0 - (uint32_t)((mask & lane_bits_32[lane]) != 0);
}
ALWAYS_INLINE uint64_t in_mask_64(uint32_t mask, int lane) {
    return 0 - (uint64_t)(((uint64_t)mask & lane_bits_64[lane]) != 0);
}
