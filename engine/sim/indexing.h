// How a lane has computed an address, as far as its registers still show. That tells which advice fits.
#pragma once
#include "sim/machine.h"

// What one row of a pitched allocation is taken to be from the next.
typedef enum {
    PITCH_UNKNOWN,
    PITCH_TRUNCATED,
    PITCH_IS_WIDTH,
    PITCH_IN_ELEMENTS,
    PITCH_NARROWED,
    PITCH_RIGHT
} PitchUse;

typedef struct {
    const Insn *overflow; // 32-bit arithmetic whose result does not fit; or NULL
    int64_t true_value;   // of that
    const Insn *test;     // compares a part of the index before the access; or NULL
    PitchUse pitch_use;
    uint64_t pitch, stride; // in bytes
} Indexing;

// `region` may be NULL. Call it before the access has changed any register.
Indexing indexing_of(const Warp *warp, const Insn *access, uint32_t lane, const SimRegion *region);

static inline bool indexing_mistakes_pitch(Indexing indexing) {
    return indexing.pitch_use != PITCH_UNKNOWN && indexing.pitch_use != PITCH_RIGHT;
}

// Adds the advice, if the lane has mistaken the pitch.
bool indexing_advise_pitch(Finding *finding, Indexing indexing);
